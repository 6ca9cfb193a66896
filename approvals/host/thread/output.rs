//! A command's bytes as text.

use encoding_rs::{Decoder, UTF_8};

use super::tail::Tail;

/// How much of the end of its output a command's item keeps. The deltas carry all of it.
const KEPT_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub struct Output {
    /// One for each stream, since a chunk can end inside a character.
    decoders: [Decoder; 2],
    tail: Tail,
}

impl Output {
    pub fn new() -> Self {
        let decoders = [(); 2].map(|()| UTF_8.new_decoder_without_bom_handling());
        Self { decoders, tail: Tail::new(KEPT_BYTES) }
    }

    /// Decodes a chunk. An incomplete character at its end waits for the next.
    pub fn push(&mut self, stream: Stream, chunk: &[u8]) -> String {
        self.decode(stream, chunk, false)
    }

    /// Replacement characters for what the streams left unfinished. Nothing may be pushed after this.
    pub fn finish(&mut self) -> String {
        self.decode(Stream::Stdout, &[], true) + &self.decode(Stream::Stderr, &[], true)
    }

    /// The output so far. If it is long, a first line says how much is left out, and the number counts the lines.
    pub fn aggregated(&self) -> (String, Option<u64>) {
        match self.tail.kept() {
            (all, None) => (all.to_owned(), None),
            (kept, Some(omitted)) => {
                (format!("[{} earlier bytes are left out]\n{kept}", omitted.bytes), Some(omitted.lines))
            }
        }
    }

    fn decode(&mut self, stream: Stream, chunk: &[u8], is_last: bool) -> String {
        let decoder = &mut self.decoders[stream as usize];
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or_default());
        _ = decoder.decode_to_string(chunk, &mut text, is_last);
        self.tail.push(&text);
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_may_be_split_anywhere_while_the_other_stream_writes() {
        let text = "\u{feff}é€😀";
        for cut in 0..=text.len() {
            let (head, tail) = text.as_bytes().split_at(cut);
            let mut output = Output::new();
            let first = output.push(Stream::Stdout, head);
            assert_eq!(output.push(Stream::Stderr, b"!"), "!");
            assert_eq!(first + &output.push(Stream::Stdout, tail), text);
            assert_eq!(output.finish(), "");
        }
    }

    #[test]
    fn bad_and_unfinished_bytes_become_replacement_characters() {
        let mut output = Output::new();
        assert_eq!(output.push(Stream::Stderr, b"a\xffb\xe2\x82"), "a\u{fffd}b");
        assert_eq!(output.finish(), "\u{fffd}");
    }

    #[test]
    fn long_output_keeps_its_end_and_counts_the_rest() {
        let mut output = Output::new();
        for _ in 0..100 {
            output.push(Stream::Stdout, "€".repeat(10_000).as_bytes());
        }
        let kept = "€".repeat(KEPT_BYTES / 3);
        let missing = 3_000_000 - kept.len();
        assert!(output.aggregated() == (format!("[{missing} earlier bytes are left out]\n{kept}"), Some(0)));
    }
}
