//! Takes a log in chunks, in bounded memory. Where the chunks are cut never changes the result.

use encoding_rs::Decoder;

use crate::reader::Reader;
use crate::window::{REACH, Recent, Window};
use crate::{Log, Rules, anchors, progress, utf16};

/// How much is gathered between two passes, beside the margins that parsers may look into.
const BATCH: usize = 2 * REACH;

enum Encoding {
    Undecided,
    Bytes,
    Utf16(Box<Decoder>),
}

pub struct Scanner {
    encoding: Encoding,
    buffer: Vec<u8>,
    /// Everything before this offset in the buffer has been searched.
    searched: usize,
    /// The end of the last line that was read; the next cannot start before it.
    read: usize,
    /// An offset in the buffer, and the number of the line that holds it.
    counted: (usize, u64),
    recent: Recent,
    reader: Reader,
}

impl Default for Scanner {
    fn default() -> Self {
        Self::new()
    }
}

impl Scanner {
    pub fn new() -> Self {
        Self::with_rules(Rules::default())
    }

    pub fn with_rules(rules: Rules) -> Self {
        Self {
            encoding: Encoding::Undecided,
            buffer: Vec::with_capacity(REACH / 2),
            searched: 0,
            read: 0,
            counted: (0, 1),
            recent: Recent::default(),
            reader: Reader::new(rules),
        }
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        for piece in chunk.chunks(REACH) {
            self.append(piece);
            if self.buffer.len() >= utf16::SAMPLE {
                self.decide_encoding();
            }
            if self.buffer.len() >= self.searched + BATCH + REACH {
                self.search(self.buffer.len() - REACH);
                self.forget();
            }
        }
    }

    /// Says that the command which wrote the log failed, whatever the text shows.
    pub fn command_failed(&mut self) {
        self.reader.command_failed = true;
    }

    pub fn finish(mut self) -> Log {
        self.decide_encoding();
        if !self.buffer.is_empty() && !self.buffer.ends_with(b"\n") {
            self.buffer.push(b'\n');
        }
        self.search(self.buffer.len());
        let end = self.buffer.len();
        let number = self.line_number(end);
        self.reader.finish(&Window::new(&self.buffer, end..end, number, &self.recent))
    }

    fn append(&mut self, bytes: &[u8]) {
        if let Encoding::Utf16(decoder) = &mut self.encoding {
            let mut text = String::with_capacity(2 * bytes.len() + 16);
            let _ = decoder.decode_to_string(bytes, &mut text, false);
            self.buffer.extend_from_slice(text.as_bytes());
        } else {
            self.buffer.extend_from_slice(bytes);
        }
    }

    fn decide_encoding(&mut self) {
        if matches!(self.encoding, Encoding::Undecided) {
            self.encoding = Encoding::Bytes;
            if let Some(encoding) = utf16::detect(&self.buffer) {
                self.encoding = Encoding::Utf16(Box::new(encoding.new_decoder()));
                let raw = std::mem::take(&mut self.buffer);
                self.append(&raw);
            }
        }
    }

    fn search(&mut self, end: usize) {
        if self.searched == 0 {
            self.reader.read_head(&Window::new(&self.buffer, 0..0, 0, &self.recent));
        }
        while self.searched < end {
            let quiet = progress::next_quiet_stretch(&self.buffer, self.searched, end).unwrap_or(end..end);
            self.read_anchored_lines(quiet.start);
            self.searched = self.searched.max(quiet.end);
        }
    }

    /// The producers and the rules have anchors of their own. Each search is repeated only once it is overtaken.
    fn read_anchored_lines(&mut self, end: usize) {
        let mut general = anchors::find(&self.buffer, self.searched, end);
        let mut known = self.reader.known.next_anchor(&self.buffer, self.searched, end);
        while let Some(anchor) = general.into_iter().chain(known).min() {
            let span = Window::line_around(&self.buffer, anchor, self.read);
            let number = self.line_number(span.start);
            let is_general = match general {
                Some(general) => general < span.end,
                None => span.end > end && anchors::find(&self.buffer, end, span.end).is_some(),
            };
            let window = Window::new(&self.buffer, span, number, &self.recent);
            let further_lines = self.reader.read(&window, is_general);
            self.read = window.end_after(further_lines).max(anchor + 1);
            self.read +=
                self.reader.flood.routine_length(&self.buffer[self.read..end.max(self.read)]).saturating_sub(1);
            self.searched = self.read;
            if general.is_some_and(|general| general < self.searched) {
                general = anchors::find(&self.buffer, self.searched, end);
            }
            if known.is_some_and(|known| known < self.searched) {
                known = self.reader.known.next_anchor(&self.buffer, self.searched, end);
            }
        }
    }

    fn line_number(&mut self, offset: usize) -> u64 {
        let (from, number) = self.counted;
        self.counted = (offset, number + memchr::memchr_iter(b'\n', &self.buffer[from..offset]).count() as u64);
        self.counted.1
    }

    /// Drops what no parser can look back to any more.
    fn forget(&mut self) {
        let dropped = self.searched.saturating_sub(REACH);
        if self.counted.0 < dropped {
            self.line_number(dropped);
        }
        self.buffer.drain(..dropped);
        self.recent = Recent::default();
        self.searched -= dropped;
        self.read = self.read.saturating_sub(dropped);
        self.counted.0 -= dropped;
    }
}
