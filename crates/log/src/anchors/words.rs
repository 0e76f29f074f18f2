//! The words that make a line worth parsing.

/// Matched without regard to ASCII case. The first five bytes should be rare in commands.
#[rustfmt::skip]
pub const ANCHORS: &[&str] = &[
    // Failure in general
    "error", "fatal", "failed", "failure", "cannot", "can't", "n't find", "n't be", "n't open", "n't load", " not ",
    "unable", "unknown", "unsupp", "unrecog", "invalid", "illegal", "missing", "denied", "no such", "killed",
    "exceptio", "panicked", "mismatch", "incompat", "too long", "too old", "too new", "too many", "too small",
    "requires", "required", "must be", ": *** ", "exhaust", "exceeded", "out of ", "no space", "read-only", "refused",
    "timed out", " fault", "abort", "dumped", "bus err", "insuffici", "signal ", "no module", "no package", "please ",
    "exit code", "exit status", "terminated", "is needed", "conflict", "corrupt", "bad interp", "stopped", "no rule",
    "is empty", "stack dump", "what():", "only support", "at least", "or newer", "or higher", "was found", "doesn't",
    "no valid", "no rocclr", "c1047", "-107374", "0xc000", "unmet ", "nothing provides", "no match", "is lower",
    "size changed", "different", "has changed", "already conf", "still dirty", "curl: (", "bad_alloc", "enospc",
    "ignoring visible", "network entity", "unreachable exec", "runsafely", "not our ref", "no program", "no longer",
    "in both", "already regist", "too big", "too large", "overflowed", "read-only seg", "no lapack", "returned 100",
    "returned 999", "traceback", "sigkill", "died ", "too much", "n't down", "exited with", "supported", "inconsist",
    "rejects", "generated when", "detected in", "compatibility with", "configuration file", "is different",
    "could be found", "notfound", "but version", "found in cmake", "- broken", "neither dir", "no working", "non-exist",
    "no xcode", "none of the prov", "be stuck", "oom-kill", "returned 35", "no images", "n't resolve", "fail: ",
    "unimplemented:", "but linking", "to overwrite", "non-zero", "32212257", "but have", "no solution",
    "previously applied", "no output", "time limit", "timeout", "unsatisf", "eresolve", "xpass: ", "(wstat",
    "segfault)", "resolvepackage", "has version", "installable", "packages have unmet", "but unpackaged", "patch does",
    "stopiteration", "n candidate", "╰─▶", "ortran-s-", "ortran-f-", "to patch", "inactivity", "not ok ",
    "renamed", "no release", "double free", "but need: ", "only suitable", "segfault at", "sigsegv", "caused by:",
    "c++-error-", "nvc-error-", "vcc-error-", "ran-error-",
    // Linkers
    "referenced from", "wrong elf", "wrong format", "has no index", "ignoring file", "newer than", "plugin needed",
    "ld: in '",
    "too short", "lto version", "ndefin", "nresolv", "duplicate", "multiple", "(.text", "(.data", "(.rodata", "/ld: ",
    "-ld: ", "/ld :", "/ld\u{a0}", "/ld：", "/ld.go", "/ld.bf", "ld.exe", "ld: war", "ld: sym", "lnk10", "lnk11",
    "lnk12", "lnk20", "lnk42", "relocat", "recompile",
    // Loaders and GPUs
    "more than once", "already init", "no gpu", "no devi", "no cuda", "no hip ", "no rocm", "no nvid", "no amd ",
    "no compat", "no kernel", "no opencl", "no platf", "no usable", "no suitable", "number of", "without gpu",
    "without cuda", "member of", "gpu hang", "not_found", "-1001", "no_device", "image not", "no binary", "no amdgpu",
    "not compiled", "not linked", "et_dyn", "mach-o", "bad cpu", "ouvrir",
    "unimplemented func", "not ok ", "bad opt",
    // Success
    "succeed", "success", "finished", "been written", "config.status", "targets in project", "[group]run ",
    "% tests passed", "job cleanup", "]starting: ", ">>> source co", ">>> completed", "executing(%", "return code was",
    " passed in", " passed, ",
    // Environment
    "cuda_architectures:",
    "identification", "marketing", "=off ", "=off\n", "=off\r", "=off.", "=off`", "selected gcc", "entering dir",
    "cmake warn", "export ", "ld_library_path=", "ocl_icd_", "device 0:", "build dir:", "found version",
    "found suitable", "compiler for the host", "meson build sys", "project name:", "gcc version", "clang version",
    "cmake version", "hip version", "rocm version", "cuda version", "tools, release", "torch version",
    "torch.__version", "python version", "package versions:", "host architecture", "host system type", "source package",
    "building wheel", "building editable", "using python ", "installing gcc", "building target plat",
    // Translations
    "erreur", "fehler", "erro:", "fejl:", " fel:", "fout:", "hata:", "virhe", "greška", "błąd", "chyba", "lỗi",
    "ошибка", "Ошибка", "помилка", "грешка", "σφάλμα", "错误", "錯誤", "エラー",
    "오류", "éfini", "definid", "definic", "definit", "definis", "definier", "определ", "未定义", "定義",
    "introuvable", "gefunden", "encontr", "trovat", "найден", "未找到", "找不到", "不是内部",
    "无法打开", "权限不够", "ist entweder", "shared-object", "berechtigung", "pas reconnu", "non accord",
    "se reconoce", "se puede abrir", "denegado", "reconhecido", "не является", "в доступе",
    "procedura spec", "プロシージャ", "프로시저",
];
