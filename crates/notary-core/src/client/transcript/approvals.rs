//! Picks approvals out of a transcript's newest lines, cheaply enough for a hook.

use std::convert::identity;
use std::io;
use std::path::Path;

use super::Approval;
use super::lines::Lines;
use super::rows;
use crate::event::ids::CallId;

/// The approvals recorded from byte `offset` on, and the offset to go on from next time.
///
/// An offset in the middle of a line costs that line.
pub fn approvals_since(path: &Path, offset: u64) -> io::Result<(Vec<(CallId, Approval)>, u64)> {
    let mut lines = Lines::open(path)?;
    lines.seek(offset)?;
    let mut approvals = Vec::new();
    lines.for_each(|text| {
        if !text.contains("\"permissionDecision\"") {
            return;
        }
        for row in rows::parse(text).map_while(identity) {
            let calls = row.blocks().iter().filter_map(|block| block.tool_use_id.text());
            approvals.extend(calls.filter_map(|call| Some((call.into(), row.approval()?))));
        }
    })?;
    Ok((approvals, lines.position()))
}
