//! This part of the walk decides which entries of a folder to look at, and avoids listing it.

use std::io;
use std::path::Path;
use std::sync::PoisonError;

use bstr::{ByteSlice, ByteVec};
use notary_core::sys::{self, Stat};
use notary_core::workspace::ProjectPath;

use super::{Descent, Entries, Walk};
use crate::capture::scan::manifest::{FolderEntry, Listing, Name, Reach};
use crate::capture::scan::{MAX_DEPTH, MAX_FILES, coverage};
use crate::copies::disk;

impl Walk<'_> {
    /// The folder's entries within its reach, sorted. It is listed only if it may have changed.
    pub fn entries(
        &self,
        folder: &mut FolderEntry,
        path: &ProjectPath,
        stat: Option<Stat>,
        descent: Descent,
    ) -> io::Result<Entries> {
        if descent.depth > MAX_DEPTH {
            return Err(io::Error::other(format!("it is over {MAX_DEPTH} folders deep")));
        }
        let absolute = self.context.project.absolute(path);
        let handle = sys::Folder::open(&absolute)?;
        let is_settled = folder.listing == Listing::Settled && folder.stat == stat;
        let listing = if is_settled || descent.is_tracked_only || folder.reach != Reach::All {
            None
        } else {
            Some(list(&absolute)?)
        };

        // The names of the folders above a root say nothing of what is in it.
        let inside = self.root.inside(path);
        // A folder that is left out for a marker in it may have lost that.
        let may_differ =
            self.index_moved || (folder.stat != stat && !coverage::is_suspect(&inside));
        let is_unjudged = folder.stat.is_none() || (may_differ && folder.reach != Reach::All);
        if is_unjudged && descent.depth > 0 {
            let has = |marker: &str| match &listing {
                Some(names) => names.iter().any(|name| name.0 == marker),
                None => handle.stat(marker.as_ref()).is_ok(),
            };
            let is_dependency = descent.is_tracked_only || coverage::is_dependency(&inside, has);
            let reach = if descent.is_tracked_only {
                coverage::tracked(&absolute, self.repositories)
            } else {
                coverage::reach(&inside, &absolute, is_dependency, self.repositories)
            };
            folder.reach = match reach {
                Ok(reach) => reach,
                Err(_) if folder.stat.is_none() && !is_dependency => Reach::All,
                // A scan of all dependencies would spend the budget that the user's own files need.
                Err(why) => {
                    let unanswered = self.unanswered.lock();
                    unanswered.unwrap_or_else(PoisonError::into_inner).insert(path.clone(), why);
                    Reach::Only(Vec::new())
                }
            };
        }

        // What git has stopped tracking stays in view, or `git rm` would not be seen.
        let in_view = if is_unjudged { folder.known_names() } else { Vec::new() };
        if let Reach::Only(names) = &mut folder.reach {
            names.extend(in_view);
            names.sort();
            names.dedup();
        }

        let names = match (&folder.reach, listing) {
            (Reach::Only(names), _) => names.clone(),
            (Reach::Apart, _) => Vec::new(),
            (Reach::All, Some(names)) => names,
            (Reach::All, None) if is_unjudged => list(&absolute)?,
            (Reach::All, None) => folder.known_names(),
        };
        folder.listing = if stat.is_some_and(|stat| self.is_racy(&stat)) {
            Listing::Racy
        } else {
            Listing::Settled
        };
        let mut entries = Vec::with_capacity(names.len());
        for name in names {
            match handle.stat(&name.0.to_os_str_lossy()) {
                Ok(stat) => entries.push((name, stat)),
                Err(error) if disk::is_gone(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(entries)
    }
}

fn list(folder: &Path) -> io::Result<Vec<Name>> {
    let name = |entry: std::fs::DirEntry| {
        Name(Vec::from_os_str_lossy(&entry.file_name()).into_owned().into())
    };
    let mut names = folder
        .read_dir()?
        .take(MAX_FILES + 1)
        .map(|entry| entry.map(name))
        .collect::<io::Result<Vec<_>>>()?;
    names.sort_unstable();
    Ok(names)
}
