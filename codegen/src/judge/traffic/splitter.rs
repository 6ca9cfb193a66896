//! Cuts one side's bytes into frames. Each frame shows by its start whether it is a line or follows headers.

use wiredrift_rpc::Headers;

/// Where in a frame the stream is.
pub enum Splitter {
    /// At its start, with the bytes so far that may be headers.
    Start(Vec<u8>),
    Line,
    /// After its headers, with `left` bytes to come. The headers are kept until the first of those.
    Content {
        left: usize,
        headers: Vec<u8>,
    },
}

/// Takes a part of a frame, and whether that is its last.
pub type Sink<'a> = &'a mut dyn FnMut(&[u8], bool);

impl Default for Splitter {
    fn default() -> Self {
        Self::Start(Vec::new())
    }
}

impl Splitter {
    pub fn take(&mut self, mut bytes: &[u8], sink: Sink) {
        while let [first, ..] = bytes {
            let line = || memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1);
            let length = if let Self::Content { left, .. } = self { bytes.len().min(*left) } else { line() };
            let part;
            (part, bytes) = bytes.split_at(length);
            match self {
                Self::Start(seen) if !seen.is_empty() || *first != b'{' => {
                    seen.extend_from_slice(part);
                    match Headers::parse(seen) {
                        Ok(None) => {}
                        // An empty frame is skipped like a blank line, as the runtimes do.
                        Ok(Some(Headers { content_length: 0, .. })) => seen.clear(),
                        Ok(Some(Headers { content_length: left, .. })) => {
                            *self = Self::Content { left, headers: std::mem::take(seen) };
                        }
                        Err(_) => self.finish(sink),
                    }
                }
                Self::Start(_) | Self::Line => self.take_line(part, sink),
                Self::Content { left, .. } => {
                    let left = *left - length;
                    sink(part, left == 0);
                    *self =
                        if left == 0 { Self::default() } else { Self::Content { left, headers: Vec::new() } };
                }
            }
        }
    }

    /// Passes on the bytes that it kept: as lines if they could have been headers, or as a frame that has only headers.
    pub fn finish(&mut self, sink: Sink) {
        match std::mem::take(self) {
            Self::Start(seen) => {
                seen.split_inclusive(|byte| *byte == b'\n').for_each(|line| self.take_line(line, sink));
            }
            Self::Content { headers, .. } => sink(headers.trim_ascii(), true),
            Self::Line => {}
        }
    }

    fn take_line(&mut self, part: &[u8], sink: Sink) {
        let ended = part.strip_suffix(b"\n");
        sink(ended.unwrap_or(part), ended.is_some());
        *self = if ended.is_some() { Self::default() } else { Self::Line };
    }
}
