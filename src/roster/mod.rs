//! Who is available. A specialist, a team member and a role template are one thing: Markdown with frontmatter.

mod agent;
mod built_in;
mod claude;
mod enumerate;
mod listing;
mod lookup;
mod processkit;

pub(crate) use agent::{Agent, Source};
pub(crate) use built_in::EXECUTOR;
pub(crate) use enumerate::enumerate;
pub(crate) use listing::ROSTER_FILE;
pub(crate) use lookup::Roster;
pub(crate) use processkit::MEMBER_PREFIX;
