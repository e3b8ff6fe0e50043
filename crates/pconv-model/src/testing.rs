//! Small profiles for unit tests.

use crate::{Cost, Event, Header, Identity, Profile, StacksBuilder, Unit};

/// A profile of these stacks. A frame is `name|file|object|line`, of which only the name is needed.
pub(crate) fn stacks(rows: &[(&[&str], Cost)]) -> Profile {
    let mut builder = StacksBuilder::default();
    for &(frames, cost) in rows {
        let frames: Vec<_> =
            frames.iter().map(|frame| builder.symbols.add_frame(identity(frame), None)).collect();
        let stack = builder.stack(frames);
        builder.add(stack, 0, cost).unwrap();
    }
    builder.finish(Header::new("test", vec![Event::new("samples", Unit::Count)])).unwrap()
}

fn identity(frame: &str) -> Identity<'_> {
    let field = |index| frame.split('|').nth(index).filter(|field| !field.is_empty());
    Identity {
        name: field(0).unwrap(),
        file: field(1),
        object: field(2),
        line: field(3).map(|line| line.parse().unwrap()),
    }
}
