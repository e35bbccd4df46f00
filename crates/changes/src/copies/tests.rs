use tempfile::TempDir;

use super::*;

fn empty() -> (TempDir, Copies) {
    let store = tempfile::tempdir().unwrap();
    let copies = Copies::at(store.path().join("copies"));
    (store, copies)
}

/// Bytes that do not compress.
fn noise(seed: &str, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    blake3::Hasher::new().update(seed.as_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

/// Saves `count` versions, each made from the one before, and returns their hashes.
fn save_versions(
    copies: &Copies,
    mut bytes: Vec<u8>,
    count: usize,
    change: impl Fn(&mut Vec<u8>, usize),
) -> Vec<ContentHash> {
    let mut hashes = Vec::new();
    for version in 0..count {
        change(&mut bytes, version);
        let hash = ContentHash::of(&bytes);
        copies.save_version(hash, &bytes, hashes.last().copied()).unwrap();
        hashes.push(hash);
    }
    hashes
}

fn file_of(copies: &Copies, hash: ContentHash) -> StoredCopy {
    copies.find(hash).unwrap()
}

/// The room that the copies take on a disk with blocks of 4 kB.
fn room(copies: &Copies, hashes: &[ContentHash]) -> u64 {
    let size = |&hash| file_of(copies, hash).path.metadata().unwrap().len();
    hashes.iter().map(|hash| size(hash).next_multiple_of(4096)).sum()
}

#[test]
fn a_version_of_a_large_file_costs_about_what_changed() {
    let (_store, copies) = empty();
    let hashes = save_versions(&copies, noise("db", 5_000_000), 5, |bytes, n| {
        bytes[n * 1_000_003] ^= 1;
        bytes.insert(n * 7, b'x');
    });
    assert!(room(&copies, &hashes) < 5_100_000, "{}", room(&copies, &hashes));
    assert!(hashes.iter().all(|&hash| copies.check(hash).is_ok()));
}

#[test]
fn a_file_that_drifts_gets_new_bases_and_stays_cheap() {
    let (_store, copies) = empty();
    let hashes = save_versions(&copies, noise("text", 60_000), 200, |bytes, n| {
        let at = n * 7919 % bytes.len();
        bytes.splice(at..at, noise(&n.to_string(), 200));
    });
    let is_whole = |hash: &&ContentHash| file_of(&copies, **hash).base().unwrap().is_none();
    assert!((2..8).contains(&hashes.iter().filter(is_whole).count()));
    assert!(room(&copies, &hashes) < 200 * 16_000, "{}", room(&copies, &hashes));
    assert!(hashes.iter().all(|&hash| copies.check(hash).is_ok()));
}

#[test]
fn a_bad_copy_is_never_read_and_is_mended_by_the_next_save() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        Vec::clear,
        |file| file.truncate(file.len() / 2),
        |file| file.fill(0),
        |file| *file.last_mut().unwrap() ^= 0xff,
    ];
    let versions = [noise("a", 20_000), [noise("a", 20_000), noise("b", 100)].concat()];
    let hashes = versions.each_ref().map(|bytes| ContentHash::of(bytes));
    for (damage, damaged) in damages.into_iter().flat_map(|damage| [(damage, 0), (damage, 1)]) {
        let (_store, copies) = empty();
        copies.save(hashes[0], &versions[0]).unwrap();
        copies.save_version(hashes[1], &versions[1], Some(hashes[0])).unwrap();
        let path = file_of(&copies, hashes[damaged]).path;
        let mut file = fs_err::read(&path).unwrap();
        damage(&mut file);
        fs_err::write(path, file).unwrap();
        assert!(copies.load(hashes[damaged]).is_err() && copies.load(hashes[1]).is_err());

        // A base is offered its own delta as the earlier version, and must not become one.
        copies
            .save_version(hashes[damaged], &versions[damaged], Some(hashes[1 - damaged]))
            .unwrap();
        assert_eq!(hashes.map(|hash| copies.load(hash).unwrap()), versions);
    }
}

#[test]
fn rebased_deltas_outlive_their_base() {
    let (_store, copies) = empty();
    let hashes = save_versions(&copies, noise("a", 100_000), 4, |bytes, n| bytes[n] ^= 1);
    let files: Vec<_> = hashes.iter().map(|&hash| file_of(&copies, hash)).collect();
    let deltas: Vec<_> = files[1..].iter().collect();
    assert!(!copies.rebase(&deltas, || false).unwrap());
    assert!(copies.rebase(&deltas, || true).unwrap());
    files[0].remove().unwrap();
    assert!(hashes[1..].iter().all(|&hash| copies.check(hash).is_ok()));
    assert!(room(&copies, &hashes[1..]) < 120_000);
}

#[test]
fn a_file_is_saved_and_read_as_a_stream() {
    let (store, copies) = empty();
    for bytes in [Vec::new(), noise("large", 1_000_000)] {
        let path = store.path().join("file");
        fs_err::write(&path, &bytes).unwrap();
        let (hash, size) = copies.save_file(&path).unwrap();
        assert_eq!((hash, size), (ContentHash::of(&bytes), bytes.len() as u64));

        fs_err::write(file_of(&copies, hash).path, "damaged").unwrap();
        assert_eq!(copies.check(hash), Err(NoCopy::Damaged));
        copies.save_file(&path).unwrap();
        assert_eq!(copies.load(hash).unwrap(), bytes);
    }
}

#[test]
fn a_copy_of_format_1_is_read_but_never_relied_on() {
    let (_store, copies) = empty();
    let hash = ContentHash::of(b"old");
    let former = StoredCopy::new(copies.former_folder(), Form::Whole, hash);
    sys::write_atomically(&former.path, &compress(b"old").unwrap()).unwrap();
    assert_eq!(copies.load(hash).unwrap(), b"old");
    copies.save(hash, b"old").unwrap();
    former.remove().unwrap();
    assert_eq!(copies.load(hash).unwrap(), b"old");
}
