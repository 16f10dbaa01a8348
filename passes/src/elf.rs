//! Reading the ELF files of an install.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use gimli::{BaseAddresses, CieOrFde, EhFrame, EhFrameHdr, LittleEndian, UnwindSection};
use memmap2::Mmap;
use object::read::elf::{Dyn, ElfFile64};
use object::{Endianness, Object, ObjectSection, elf};

/// Maps a file that nothing rewrites in place: part of an install, or a finished cache entry.
pub fn map(path: &Path) -> Result<Mmap> {
    let file = File::open(path).with_context(|| format!("opening {}", path.display()))?;
    // SAFETY: linkers, package managers and our cache replace such files; none edits one.
    unsafe { Mmap::map(&file) }.with_context(|| format!("mapping {}", path.display()))
}

/// A program or shared library. Addresses are those of the file, before it is loaded.
pub struct Elf {
    bytes: Mmap,
    text: Section,
    frames: Section,
    frame_index: Section,
}

#[derive(Default)]
struct Section {
    address: u64,
    place: Range<usize>,
}

impl Elf {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = map(path)?;
        let file = ElfFile64::<Endianness>::parse(&*bytes)
            .with_context(|| format!("{} is not a 64-bit ELF file", path.display()))?;
        let section = |name| {
            let section = file.section_by_name(name)?;
            let (start, size) = section.file_range()?;
            let place = start as usize..start.checked_add(size)? as usize;
            (place.end <= bytes.len()).then(|| Section { address: section.address(), place })
        };
        let [text, frames, frame_index] =
            [".text", ".eh_frame", ".eh_frame_hdr"].map(|name| section(name).unwrap_or_default());
        Ok(Elf { bytes, text, frames, frame_index })
    }

    pub fn parsed(&self) -> Result<ElfFile64<'_>> {
        Ok(ElfFile64::parse(&*self.bytes)?)
    }

    /// The names of the shared libraries that it links.
    pub fn needed_libraries(&self) -> Result<Vec<String>> {
        let (file, data) = (self.parsed()?, &*self.bytes);
        let (sections, endian) = (file.elf_section_table(), file.endian());
        let Some((entries, link)) = sections.dynamic(endian, data)? else { return Ok(Vec::new()) };
        let strings = sections.strings(endian, data, link)?;
        let needed = entries.iter().filter(|entry| entry.tag32(endian) == Some(elf::DT_NEEDED));
        needed.map(|e| Ok(String::from_utf8_lossy(e.string(endian, strings)?).into())).collect()
    }

    /// The address and bytes of its code.
    pub fn text(&self) -> (u64, &[u8]) {
        (self.text.address, &self.bytes[self.text.place.clone()])
    }

    /// The code at these addresses.
    pub fn code(&self, addresses: &Range<u64>) -> Option<&[u8]> {
        let (start, text) = self.text();
        let at = |address: u64| Some(address.checked_sub(start)? as usize);
        text.get(at(addresses.start)?..at(addresses.end)?)
    }

    fn unwind_tables(&self) -> (EhFrame<gimli::EndianSlice<'_, LittleEndian>>, BaseAddresses) {
        let bases = BaseAddresses::default()
            .set_text(self.text.address)
            .set_eh_frame(self.frames.address)
            .set_eh_frame_hdr(self.frame_index.address);
        (EhFrame::new(&self.bytes[self.frames.place.clone()], LittleEndian), bases)
    }

    /// The extent of each function. Unwind tables list them even where symbols are stripped.
    pub fn functions(&self) -> Result<Vec<Range<u64>>> {
        let (frames, bases) = self.unwind_tables();
        let (mut entries, mut functions) = (frames.entries(&bases), Vec::new());
        while let Some(entry) = entries.next()? {
            if let CieOrFde::Fde(partial) = entry {
                let function = partial.parse(EhFrame::cie_from_offset)?;
                functions.push(function.initial_address()..function.end_address());
            }
        }
        Ok(functions)
    }

    /// The extent of the function that holds `address`.
    pub fn function_at(&self, address: u64) -> Option<Range<u64>> {
        let (frames, bases) = self.unwind_tables();
        let index = EhFrameHdr::new(&self.bytes[self.frame_index.place.clone()], LittleEndian);
        let index = index.parse(&bases, 8).ok()?;
        let found =
            index.table()?.fde_for_address(&frames, &bases, address, EhFrame::cie_from_offset);
        found.ok().map(|function| function.initial_address()..function.end_address())
    }
}
