//! An input's bytes, decompressed, with a look at their start.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;
use foldhash::HashSet;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use crate::{Context, Error, Place, Result, json_keys};

/// The most bytes, after decompression, of a format that is read whole rather than streamed.
pub const MAX_WHOLE_BYTES: u64 = 1 << 30;

/// How much of an input detection sees.
const HEAD_BYTES: u64 = 64 * 1024;
/// A `.pb.gz` inside a compressed CI artifact has two layers.
const MAX_COMPRESSION_LAYERS: usize = 3;

/// What `zstd --long=31` needs. Memory is used only as the data fills it.
const MAX_ZSTD_WINDOW: u64 = 1 << 31;

type Reader<'a> = Box<dyn Read + Send + 'a>;

/// An input that has been opened and not yet read.
pub struct Source<'a> {
    head: Vec<u8>,
    text_head: Vec<u8>,
    json_keys: HashSet<Vec<u8>>,
    rest: Reader<'a>,
    size_hint: u64,
}

impl<'a> Source<'a> {
    /// Opens plain, gzip or zstd data. `size_hint` is the file's size, or 0 if that is unknown.
    pub fn open(reader: impl Read + Send + 'a, size_hint: u64) -> Result<Self> {
        let mut rest: Reader<'a> = Box::new(reader);
        for _ in 0..=MAX_COMPRESSION_LAYERS {
            let mut head = Vec::with_capacity(HEAD_BYTES as usize);
            if let Err(error) = rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head) {
                if head.is_empty() {
                    return Err(error.into());
                }
                // The reader meets the error after the whole part, which `--lenient` can use.
                rest = Box::new(Failing(error));
            }
            let whole =
                |head, rest| BufReader::with_capacity(1 << 16, Cursor::new(head).chain(rest));
            rest = match head[..] {
                [0x1f, 0x8b, ..] => Box::new(GzipMembers(Some(GzDecoder::new(whole(head, rest))))),
                [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                    let mut frame = FrameDecoder::new();
                    frame.set_max_window_size(MAX_ZSTD_WINDOW);
                    Box::new(ZstdFrames { input: whole(head, rest), frame })
                }
                _ => {
                    let mut text_head = Vec::with_capacity(head.len());
                    as_text(&head[..]).read_to_end(&mut text_head)?;
                    let json_keys = json_keys::top_keys(&text_head);
                    return Ok(Self { head, text_head, json_keys, rest, size_hint });
                }
            };
        }
        Err(Error::new("compressed too many times over; unpack it first"))
    }

    /// The first 64 KiB.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// The same as UTF-8, if a byte order mark says that it is text in another encoding.
    pub fn text_head(&self) -> &[u8] {
        &self.text_head
    }

    /// Whether the head is all there is.
    pub fn is_short(&self) -> bool {
        (self.head.len() as u64) < HEAD_BYTES
    }

    /// The lines of [`text_head`](Self::text_head), trimmed, without the empty ones and without a
    /// last one that goes on past the head.
    pub fn head_lines(&self) -> impl Iterator<Item = &[u8]> {
        let lines = self.text_head.split_inclusive(|&byte| byte == b'\n');
        let whole = lines.filter(|line| self.is_short() || line.ends_with(b"\n"));
        whole.map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
    }

    /// Whether the head holds a JSON object with keys.
    pub(crate) fn has_json(&self) -> bool {
        !self.json_keys.is_empty()
    }

    /// Whether that object has one of these keys at its top level.
    pub(crate) fn has_json_key(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.json_keys.contains(key.as_bytes()))
    }

    /// The same input, read into memory to find the keys that come after the head.
    pub(crate) fn with_all_json_keys(self, context: &mut Context) -> Result<Self> {
        let text = self.read_text(context)?;
        let json_keys = json_keys::top_keys(&text);
        let size = text.len() as u64;
        Ok(Self { json_keys, ..Self::open(Cursor::new(text), size)? })
    }

    /// A stream of the text, as UTF-8 with no byte order mark. Bad UTF-8 passes through.
    pub fn into_text(self) -> impl Read + Send + 'a {
        as_text(Cursor::new(self.head).chain(self.rest))
    }

    /// The size of the file before decompression, or 0 if that is unknown.
    pub(crate) fn size_hint(&self) -> u64 {
        self.size_hint
    }

    /// A stream of the bytes.
    pub(crate) fn into_bytes(self) -> impl Read + Send + 'a {
        Cursor::new(self.head).chain(self.rest)
    }

    /// All bytes, up to [`MAX_WHOLE_BYTES`].
    pub fn read_bytes(self, context: &mut Context) -> Result<Vec<u8>> {
        read_whole(Cursor::new(self.head).chain(self.rest), self.size_hint, context)
    }

    /// All text as [`into_text`](Self::into_text) gives it, up to [`MAX_WHOLE_BYTES`].
    pub fn read_text(self, context: &mut Context) -> Result<Vec<u8>> {
        let size_hint = self.size_hint;
        read_whole(self.into_text(), size_hint, context)
    }
}

fn as_text<R: Read>(bytes: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

fn read_whole(reader: impl Read, size_hint: u64, context: &mut Context) -> Result<Vec<u8>> {
    let too_large = || {
        let limit = MAX_WHOLE_BYTES >> 30;
        Error::new(format!("over the limit of {limit} GiB for this format; record a shorter run"))
    };
    if size_hint > MAX_WHOLE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size_hint as usize + 1);
    if let Err(error) = reader.take(MAX_WHOLE_BYTES).read_to_end(&mut bytes) {
        context.damaged(Error::from(error).at(Place::Byte(bytes.len() as u64)))?;
    }
    if bytes.len() as u64 == MAX_WHOLE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// Gives an error that was met while looking ahead.
struct Failing(io::Error);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::new(self.0.kind(), self.0.to_string()))
    }
}

/// Decodes member after member. Zeros may follow the last, as on tapes and block devices.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let has_more = skip_zeros(member.get_mut())?;
            let input = self.0.take().map(GzDecoder::into_inner);
            self.0 = input.filter(|_| has_more).map(GzDecoder::new);
        }
        Ok(0)
    }
}

/// Gives whether anything follows them.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = input.fill_buf()?;
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(!bytes.is_empty());
        }
        input.consume(zeros);
    }
}

/// Decodes frame after frame. ruzstd's own reader stops at the first, and `pzstd` writes many.
struct ZstdFrames<R> {
    input: R,
    frame: FrameDecoder,
}

impl<R: BufRead> ZstdFrames<R> {
    fn advance(&mut self) -> Result<(), FrameDecoderError> {
        if !self.frame.is_finished() {
            let one_block = BlockDecodingStrategy::UptoBlocks(1);
            return self.frame.decode_blocks(&mut self.input, one_block).map(drop);
        }
        match self.frame.reset(&mut self.input) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => io::copy(&mut self.input.by_ref().take(length.into()), &mut io::sink())
                .map(drop)
                .map_err(FrameDecoderError::FailedToDrainDecodebuffer),
            other => other,
        }
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if self.frame.is_finished() {
                let stated = self.frame.get_checksum_from_data();
                if stated.is_some() && stated != self.frame.get_calculated_checksum() {
                    return Err(io::Error::other("the zstd data is damaged: wrong checksum"));
                }
                if self.input.fill_buf()?.is_empty() {
                    return Ok(0);
                }
            }
            if let Err(error) = self.advance() {
                if let FrameDecoderError::WindowSizeTooBig { .. } = error {
                    let limit = MAX_ZSTD_WINDOW >> 30;
                    let cause = format!("its zstd window is over the limit of {limit} GiB");
                    return Err(io::Error::other(cause + "; unpack it first"));
                }
                return Err(match self.input.fill_buf()? {
                    [] => io::ErrorKind::UnexpectedEof.into(),
                    _ => io::Error::other(format!("the zstd data is damaged: {error}")),
                });
            }
        }
        self.frame.read(buffer)
    }
}
