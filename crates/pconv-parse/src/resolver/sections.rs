//! The sections of an ELF file that hold debug information, unpacked when they are first needed.

use std::fmt;
use std::io::Read;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use flate2::bufread::ZlibDecoder;
use object::{CompressedFileRange, CompressionFormat, Object, ObjectSection};
use ruzstd::decoding::FrameDecoder;

/// The most that a compressed section may hold.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
/// zlib cannot pack more than this many bytes into one, and zstd does not on debug information. So
/// a larger stated size is damage, and no memory is taken for it.
const MAX_COMPRESSION_RATIO: u64 = 1032;

/// The content of a file, which may be mapped into memory rather than read. Clones share it.
#[derive(Clone)]
pub struct FileBytes(Arc<dyn AsRef<[u8]> + Send + Sync>);

impl FileBytes {
    /// Takes over anything that holds bytes.
    pub fn new(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self(Arc::new(bytes))
    }
}

impl Deref for FileBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

impl fmt::Debug for FileBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.len())
    }
}

#[derive(Debug)]
pub(super) struct Section {
    pub(super) name: String,
    /// Where it lies once the file is loaded.
    pub(super) addresses: Range<u64>,
    file: FileBytes,
    place: Option<CompressedFileRange>,
    unpacked: OnceLock<Option<Vec<u8>>>,
}

impl Section {
    /// The sections of a file that describe its code: debug information, call frames and stubs.
    pub(super) fn all_of(parsed: &object::File<'_>, file: &FileBytes) -> Vec<Self> {
        const WANTED: [&str; 4] = [".debug_", ".zdebug_", ".eh_frame", ".plt"];
        let mut sections = Vec::new();
        for section in parsed.sections() {
            let name = section.name().unwrap_or_default();
            // A separate debug file lists the binary's other sections, but has nothing in them.
            if WANTED.iter().any(|it| name.starts_with(it)) && section.file_range().is_some() {
                sections.push(Self {
                    name: name.replace(".zdebug_", ".debug_"),
                    addresses: section.address()..section.address().saturating_add(section.size()),
                    file: file.clone(),
                    place: section.compressed_file_range().ok(),
                    unpacked: OnceLock::new(),
                });
            }
        }
        sections
    }

    /// Its content. `None` if it is damaged.
    pub(super) fn bytes(&self) -> Option<&[u8]> {
        let place = self.place?;
        let stored = place.data(&*self.file).ok()?.data;
        if place.format == CompressionFormat::None {
            return Some(stored);
        }
        self.unpacked.get_or_init(|| unpack(stored, place)).as_deref()
    }
}

fn unpack(stored: &[u8], place: CompressedFileRange) -> Option<Vec<u8>> {
    let most = MAX_UNPACKED_BYTES.min(place.compressed_size.saturating_mul(MAX_COMPRESSION_RATIO));
    if place.uncompressed_size > most {
        return None;
    }
    let mut bytes = vec![0; usize::try_from(place.uncompressed_size).ok()?];
    match place.format {
        CompressionFormat::Zlib => ZlibDecoder::new(stored).read_exact(&mut bytes).ok()?,
        CompressionFormat::Zstandard => {
            FrameDecoder::new().decode_all(stored, &mut bytes).ok()?;
        }
        _ => return None,
    }
    Some(bytes)
}
