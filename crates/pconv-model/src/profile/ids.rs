//! Typed 32-bit indexes into a profile's tables.

use std::num::NonZeroU32;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            /// The id of the table's row `index`.
            #[inline]
            pub fn from_index(index: usize) -> Self {
                // Stored plus one, so that `Option<Self>` takes four bytes too.
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// The row in the table.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    };
}

id! {
    /// An interned string.
    StringId
}
id! {
    /// A function.
    FunctionId
}
id! {
    /// A place inside a function.
    LocationId
}
id! {
    /// A node of the prefix tree, and so the stack that ends in it.
    StackId
}
id! {
    /// A thread.
    ThreadId
}
id! {
    /// A set of labels.
    LabelsId
}
