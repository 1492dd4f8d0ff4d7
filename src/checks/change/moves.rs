//! Tells the files of code that a large change has only moved. Each side of such a move has what the
//! other has, so no finding rests on them.

use std::collections::{BTreeSet, HashMap};

use crate::{
    base::{
        RelPath,
        blob::{self, BlobId},
        parallel,
        root::Root,
    },
    ecosystem::{
        files,
        roles::{self, Role},
        syntax::may_have_inline_tests,
    },
    snapshot::baseline::Start,
};

/// So many files are not worth another thread.
const BATCH: usize = 100;

/// Both their old paths and their new ones.
pub(super) fn of(root: &Root, start: &Start) -> BTreeSet<RelPath> {
    let code = start.originals.iter().filter(|(file, _)| roles::of(file) == Role::Code);
    let (old, new): (Vec<_>, Vec<_>) = code.partition(|(_, version)| version.is_some());
    if new.is_empty() {
        return BTreeSet::new();
    }
    let kind = |file: &RelPath| (file.name().to_owned(), roles::is_own_product(file));
    let mut deleted = HashMap::<_, Vec<_>>::new();
    for (file, version) in old {
        if let Some(version) = version
            && files::language_of(file).is_some()
            && !file.under(root.dir()).exists()
        {
            deleted.entry((kind(file), version.id.clone())).or_default().push(file);
        }
    }
    if deleted.is_empty() {
        return BTreeSet::new();
    }
    let hashed = parallel::filter_map(&new, BATCH, |(file, _)| {
        let bytes = blob::content(&file.under(root.dir()))?;
        (!may_have_inline_tests(file, &bytes)).then(|| (*file, BlobId::of(&bytes)))
    });
    let with_origin = |(file, id)| Some([deleted.get_mut(&(kind(file), id))?.pop()?, file]);
    hashed.into_iter().filter_map(with_origin).flatten().cloned().collect()
}
