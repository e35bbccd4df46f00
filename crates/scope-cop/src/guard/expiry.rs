//! Remembers that a conversation had a scope of its own, after its log has expired.
//!
//! The *trace* is an empty file that is named after the conversation. Without it, a resumed
//! conversation whose scope is gone would look like one that never had any.

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::store::Store;
use notary_core::sys;

use crate::SCOPE_COP;

/// Leaves a trace, or removes it. Returns whether there was one. The id must be that of a log.
pub fn set_trace(session: &SessionId, has_own_scope: bool) -> Result<bool> {
    let folder = Store::of(SCOPE_COP.name)?.root().join("scoped");
    let trace = folder.join(session.as_str());
    let was_there = trace.try_exists()?;
    if has_own_scope && !was_there {
        sys::create_private_dir(&folder)?;
        sys::private_file().write(true).create(true).open(&trace)?;
    } else if was_there && !has_own_scope {
        sys::remove_if_present(&trace)?;
    }
    Ok(was_there)
}
