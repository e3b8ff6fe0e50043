//! The binaries of a recording, and whatever else its processes had mapped.

use std::sync::OnceLock;

use foldhash::HashMap;

use crate::resolver::call_frames::CallFrames;
use crate::resolver::{Binary, BinaryFiles, Resolver, Unresolved};

pub(super) const KERNEL: &str = "[kernel.kallsyms]";

/// Something that is mapped into memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Object {
    pub(super) path: String,
    pub(super) kind: Kind,
}

/// Where an object's symbols are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// In a file, whose build id the mapping may state.
    File(Option<Vec<u8>>),
    /// In the map that the process with this id wrote.
    Jit(i32),
    Kernel,
    KernelModule,
    /// It is one function, such as a BPF program, and its path is the name.
    Function,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ObjectId(u32);

/// An offset in a file, or an address in an object of another kind.
pub(super) type Position = (ObjectId, u64);

#[derive(Default)]
pub(super) struct Objects {
    /// By path.
    pub(super) build_ids: HashMap<String, Vec<u8>>,
    /// A symbol of the kernel and where it was, since the kernel moves at each boot.
    pub(super) kernel_anchor: Option<(String, u64)>,
    all: Vec<Entry>,
    ids: HashMap<Object, ObjectId>,
}

/// An object with what is read of it when a sample first needs that. Most objects have no sample.
struct Entry {
    object: Object,
    files: OnceLock<Result<Box<BinaryFiles>, Unresolved>>,
    call_frames: OnceLock<CallFrames>,
}

impl Object {
    /// The path of its file, without what the kernel adds to that of a file which is gone.
    pub(super) fn file_path(&self) -> &str {
        self.path.trim_end_matches(" (deleted)")
    }
}

impl Objects {
    pub(super) fn intern(&mut self, object: Object) -> ObjectId {
        *self.ids.entry(object).or_insert_with_key(|object| {
            let (files, call_frames) = Default::default();
            self.all.push(Entry { object: object.clone(), files, call_frames });
            ObjectId(self.all.len() as u32 - 1)
        })
    }

    pub(super) fn get(&self, id: ObjectId) -> &Object {
        &self.all[id.0 as usize].object
    }

    /// The files of an object. Only one of the kind [`File`](Kind::File) can have any.
    pub(super) fn files(
        &self,
        id: ObjectId,
        resolver: &dyn Resolver,
    ) -> Result<&BinaryFiles, Unresolved> {
        let Entry { object, files, .. } = &self.all[id.0 as usize];
        let Kind::File(stated) = &object.kind else { return Err(Unresolved::Missing) };
        let files = files.get_or_init(|| {
            let build_id = stated.as_ref().or(self.build_ids.get(&object.path)).map(Vec::as_slice);
            resolver.binary(Binary { path: object.file_path(), build_id }).map(Box::new)
        });
        files.as_deref().map_err(|reason| *reason)
    }

    /// The index of the call frame information in an object's `files`.
    pub(super) fn call_frames(&self, id: ObjectId, files: &BinaryFiles) -> &CallFrames {
        self.all[id.0 as usize].call_frames.get_or_init(|| CallFrames::of(files))
    }
}
