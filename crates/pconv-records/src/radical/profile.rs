//! The tree of entities as a profile.

use pconv_model::{Error, Event, Header, Identity, Profile, StackId, StacksBuilder};

use super::{Interval, Session, total_length, tree, union};

impl Session {
    /// The stacks `pipeline;stage;task;STATE`, each with the time that the task spent in the state.
    ///
    /// A stage or pipeline costs only the time in which none of its children was alive. Tasks that
    /// ran side by side add up, as threads do in a CPU profile.
    pub fn to_profile(&self) -> Result<Profile, Error> {
        let event = Event::seconds("time");
        let entities = tree(&self.entities().collect::<Vec<_>>());
        let mut children: Vec<Vec<Interval>> = vec![Vec::new(); entities.len()];
        for (_, entity) in &entities {
            if let Some(parent) = entity.parent() {
                children[parent.index].extend(entity.lifetime());
            }
        }

        let mut builder = StacksBuilder::default();
        let call = |builder: &mut StacksBuilder, parent, name| {
            let frame = builder.symbols.add_frame(Identity::named(name), None);
            builder.child(parent, frame)
        };
        let mut path: Vec<StackId> = Vec::new();
        for (depth, entity) in entities {
            let children = union(std::mem::take(&mut children[entity.index]));
            if children.is_empty() && depth == 0 && entity.stays().next().is_none() {
                continue;
            }
            path.truncate(depth);
            let stack = call(&mut builder, path.last().copied(), entity.uid());
            path.push(stack);
            if children.is_empty() {
                for (state, stay) in entity.stays() {
                    let in_state = call(&mut builder, Some(stack), state);
                    builder.add(in_state, 0, event.cost(stay.length())?)?;
                }
            } else if let Some(lifetime) = entity.lifetime() {
                let busy: Vec<_> = children.iter().filter_map(|it| it.clipped(lifetime)).collect();
                let idle = (lifetime.length() - total_length(&busy)).max(0.0);
                builder.add(stack, 0, event.cost(idle)?)?;
            }
        }
        builder.finish(Header::new("radical", vec![event]))
    }
}
