//! A program that dies of a signal, as shells, Python, Windows and the C library report it.

use crate::line::{Line, first_quoted};
use crate::producers::{Found, guess};
use crate::window::Window;
use crate::{Event, Standing};

/// Python lists a thread's frames below its message, the innermost first.
const LINES_OF_FRAMES: usize = 12;

wordings!(static WORDINGS: Event = |m| {
    "uncaught target signal" | "buffer overflow detected ***: terminated" | "stack smashing detected ***: terminated"
        | "^free(): invalid" | "^munmap_chunk(): invalid" | "^double free or corruption" | "^malloc(): corrupted"
        | "^malloc(): invalid" | "^free(): double free"
        | "^corrupted size vs." | "^corrupted double-linked" | "^segmentation fault"
        | "] segmentation fault" | "fatal python error: segmentation fault" | "^bus error"
        | "fatal python error: bus error" | "exception: access violation" | "exit code -1073741819"
        | "exit status 0xc0000005" | "exception code: 0xc0000005" | "signal 11: sigsegv" | "received signal sigsegv"
        | "terminated by signal sigsegv" | "*** sigsegv received" | ": segfault at {} ip {} sp {} error"
        | "=error: addresssanitizer: "
        => Event::Other { message: m.line.shown.clone() },
});

pub fn read(line: &Line, window: &Window) -> Option<Found> {
    if line.starts("aborted (core dumped)") {
        return last_words(window);
    }
    let event = WORDINGS.read(line, window)?;
    let below = window.ahead(LINES_OF_FRAMES).filter(|line| line.starts("file '"));
    let related = below.filter_map(|frame| first_quoted(&frame.text).map(str::to_owned));
    let related = related.filter(|file| !file.starts_with('<')).collect();
    Some(Found { related, ..event.into() })
}

/// A program that aborts has mostly just said why.
fn last_words(window: &Window) -> Option<Found> {
    let said = window.behind(1).find(|line| line.text.contains(' ') && !line.is_command())?;
    let event = guess(&said, window).unwrap_or_else(|| Event::Other { message: said.shown.clone() });
    Some(Found { is_hint: true, standing: Standing::Doubtful, quote: Some(said.shown.clone()), ..event.into() })
}
