needs gcc gzip bzip2 xz:xz-utils zstd zip iconv:libc-bin
file main.c '#include <wobble.h>'
explain gcc -c main.c
same() { report explain --log-only "$1"; only missing-header possible; names wobble.h; }
for packer in gzip bzip2 xz zstd; do
    { echo start | $packer; $packer <"$LOG"; } >saved; same saved
done
zip -q bundle.zip "$LOG"; same bundle.zip
for encoding in UTF-16 UTF-16LE UTF-16BE; do sed 's/$/\r/' "$LOG" | iconv -t $encoding >saved; same saved; done
for encoding in UTF-16LE UTF-16BE; do sed '1s/^/Сборка: /' "$LOG" | iconv -f UTF-8 -t $encoding >saved; same saved; done
sed 's/^/2031-05-06T07:08:09.0Z #5 1.25 pkg-2> /' "$LOG" >saved; same saved
gcc -fdiagnostics-color=always -c main.c 2>saved || same saved
same - <"$LOG"
same <(cat "$LOG")
