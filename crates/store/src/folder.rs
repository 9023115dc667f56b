//! The data folder: its lock, its format version, and the small files that are written whole.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::error::{At, Error};

const FORMAT: u32 = 1;
const FORMAT_FILE: &str = "format";
const FORMAT_PREFIX: &str = "domesday data format ";

/// A data folder, which no other store can open until this is dropped.
pub(crate) struct Folder {
    path: PathBuf,
    /// No store has finished opening here yet, so the journal may be missing or half made.
    pub is_new: bool,
    _lock: File,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Error> {
        // Before anything is touched, and again once nobody else can change the answer.
        has_format(path)?;
        let path = std::path::absolute(path).at(path)?;
        create_private(&path).at(&path)?;
        let lock = open_private(&path.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { is_new: !has_format(&path)?, path, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse { path }),
            Err(TryLockError::Error(error)) => Err(error).at(&path),
        }
    }

    pub fn journal_path(&self) -> PathBuf {
        self.path.join("journal")
    }

    pub fn open_journal(&self) -> Result<File, Error> {
        open_private(&self.journal_path())
    }

    pub fn sled_path(&self) -> PathBuf {
        self.path.join("sled")
    }

    /// Records that the journal exists. From here on, a folder without one is damaged and not new.
    pub fn write_format(&self) -> Result<(), Error> {
        sync_folder(&self.path).at(&self.path)?;
        self.write_whole(FORMAT_FILE, format!("{FORMAT_PREFIX}{FORMAT}\n").as_bytes())
    }

    /// Keeps the bytes that recovery is about to cut from the journal at `offset`.
    pub fn keep_cut(&self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        let name = format!("cut-{offset}-{:08x}", crc32fast::hash(bytes));
        self.write_whole(&name, bytes)?;
        tracing::warn!(kept = %self.path.join(name).display(), "cut a half-written batch from the end of the journal");
        Ok(())
    }

    pub fn secret(&self, name: &str, make: impl FnOnce() -> Vec<u8>) -> Result<Vec<u8>, Error> {
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(plain) {
            return Err(Error::SecretName { name: name.to_owned() });
        }
        let file = format!("{name}.secret");
        if let Some(secret) = read_if_present(&self.path.join(&file))? {
            return Ok(secret);
        }
        let secret = make();
        self.write_whole(&file, &secret)?;
        Ok(secret)
    }

    /// After a power cut the file is whole or absent.
    fn write_whole(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let (draft, path) = (self.path.join("draft"), self.path.join(name));
        let mut file = open_private(&draft)?;
        file.set_len(0)
            .and_then(|()| file.write_all(bytes))
            .and_then(|()| file.sync_all())
            .and_then(|()| fs::rename(&draft, &path))
            .and_then(|()| sync_folder(&self.path))
            .at(&path)
    }
}

fn has_format(folder: &Path) -> Result<bool, Error> {
    let path = folder.join(FORMAT_FILE);
    let Some(bytes) = read_if_present(&path)? else { return Ok(false) };
    match String::from_utf8_lossy(&bytes).trim_end().strip_prefix(FORMAT_PREFIX).and_then(|n| n.parse().ok()) {
        Some(FORMAT) => Ok(true),
        Some(found) if found > FORMAT => Err(Error::NewerFormat { path: folder.to_owned(), found, supported: FORMAT }),
        _ => Err(Error::Damaged { path, offset: 0, problem: "it names no format" }),
    }
}

fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).at(path),
    }
}

fn open_private(path: &Path) -> Result<File, Error> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    options.read(true).write(true).create(true).truncate(false).open(path).at(path)
}

fn create_private(path: &Path) -> io::Result<()> {
    let missing = path.ancestors().take_while(|folder| !folder.exists()).count();
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)?;
    // A new folder survives a power cut only once its parent is synced.
    path.ancestors().skip(1).take(missing).try_for_each(sync_folder)?;
    #[cfg(unix)]
    match fs::metadata(path)?.permissions().mode() & 0o777 {
        0o700 => {}
        mode if mode & 0o200 == 0 => return Err(ErrorKind::PermissionDenied.into()),
        _ => fs::set_permissions(path, fs::Permissions::from_mode(0o700))?,
    }
    Ok(())
}

fn sync_folder(path: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file.
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}
