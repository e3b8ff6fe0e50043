//! The zstd stream of `perf record -z`, which runs through all its compressed records.

use ruzstd::decoding::errors::FrameDecoderError;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use crate::{Error, Result};

const BLOCK_HEADER_BYTES: usize = 3;
/// perf never ends its stream, and until the end the decoder holds back what later blocks could
/// refer to. This is a last block with nothing in it.
const EMPTY_LAST_BLOCK: [u8; BLOCK_HEADER_BYTES] = [1, 0, 0];
/// The window of `perf record -z 22`, the highest level.
const MAX_WINDOW_BYTES: u64 = 128 << 20;

pub(super) struct Unpacker<'a> {
    packed: &'a [u8],
    frame: FrameDecoder,
}

impl<'a> Unpacker<'a> {
    pub(super) fn new(packed: &'a [u8]) -> Self {
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(MAX_WINDOW_BYTES);
        Self { packed, frame }
    }

    pub(super) fn has_more(&self) -> bool {
        !self.packed.is_empty() || !self.frame.is_finished()
    }

    /// Adds to `unpacked` what one more block sets free.
    pub(super) fn unpack_block(&mut self, unpacked: &mut Vec<u8>) -> Result<()> {
        let decoded = self.decode_block();
        if decoded.is_err() {
            // What came before the damage is whole, if the decoder will still give it.
            let _ = self.end();
        }
        self.frame.collect_to_writer(unpacked)?;
        decoded.map_err(|error| Error::new(format!("its compressed records are damaged: {error}")))
    }

    fn decode_block(&mut self) -> Result<(), FrameDecoderError> {
        if self.frame.is_finished() {
            self.frame.reset(&mut self.packed)
        } else if has_whole_block(self.packed) {
            let one_block = BlockDecodingStrategy::UptoBlocks(1);
            self.frame.decode_blocks(&mut self.packed, one_block).map(drop)
        } else {
            self.end()
        }
    }

    fn end(&mut self) -> Result<(), FrameDecoderError> {
        self.packed = &[];
        self.frame.decode_blocks(&EMPTY_LAST_BLOCK[..], BlockDecodingStrategy::All).map(drop)
    }
}

/// perf may stop before it has written all of its last block.
fn has_whole_block(packed: &[u8]) -> bool {
    const ONE_BYTE_REPEATED: u32 = 1;
    let &[low, middle, high, ..] = packed else { return false };
    let header = u32::from_le_bytes([low, middle, high, 0]);
    let size = if (header >> 1) & 3 == ONE_BYTE_REPEATED { 1 } else { header >> 3 };
    packed.len() - BLOCK_HEADER_BYTES >= size as usize
}
