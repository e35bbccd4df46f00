//! A new pattern in `neverCopy` changes how a manifest's files are kept, without a scan.

use notary_core::workspace::ProjectPath;

use super::{Content, CopyStatus, Manifest};

impl Manifest {
    /// Marks these files as having no copy. Returns whether that changed anything.
    pub fn forbid(&mut self, is_forbidden: &impl Fn(&ProjectPath) -> bool) -> bool {
        let mut has_changed = false;
        let mut unvisited = vec![(ProjectPath::default(), &mut self.root)];
        while let Some((path, folder)) = unvisited.pop() {
            for file in folder.files.get_mut() {
                if let Content::Known { copy, .. } = &mut file.content
                    && *copy != CopyStatus::Forbidden
                    && is_forbidden(&path.join(&file.name.0))
                {
                    (*copy, has_changed) = (CopyStatus::Forbidden, true);
                }
            }
            unvisited.extend(folder.folders.iter_mut().map(|it| (path.join(&it.name.0), it)));
        }
        has_changed
    }
}
