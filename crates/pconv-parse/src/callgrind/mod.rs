//! The callgrind format, as Valgrind's manual specifies it and as other tools write it.
//!
//! Every line depends on those before it, through name ids and relative positions. So workers only
//! turn text into tokens, which is most of the work, and one state machine takes them in order.

mod costs;
mod gaps;
mod header;
mod machine;
mod names;
mod scope;
mod tokens;
mod xdebug;

use pconv_model::Profile;

use self::machine::Machine;
use self::tokens::Tokens;
use crate::{Context, Result, Source, chunks};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let marks: [&[u8]; 5] =
        [b"# callgrind format", b"events:", b"creator:", b"positions:", b"desc: I1 cache:"];
    let has_mark = |line: &[u8]| {
        let starts_with =
            |mark: &&[u8]| line.get(..mark.len()).is_some_and(|s| s.eq_ignore_ascii_case(mark));
        marks.iter().any(starts_with) && !line.contains(&b';')
    };
    source.head_lines().take(200).any(has_mark)
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let mut machine = Machine::new(context.options);
    let finished = chunks::process(
        source.into_text(),
        chunks::after_last_line,
        Tokens::default,
        |tokens, chunk| tokens.scan(chunk.bytes),
        |tokens, chunk| machine.run(tokens, chunk, context),
    )?;
    if let Some(error) = finished.broken_off.or_else(|| machine.cut_off()) {
        context.damaged(error.at(finished.last_line))?;
    }
    machine.finish(context)
}
