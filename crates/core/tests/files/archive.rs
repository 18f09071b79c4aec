//! Backups, and the names of files.

use crate::support::*;
use pixel_duet_core::document::exchange::{Export, FileFormat, name_from_file};
use pixel_duet_core::format::{self, FileKind, archive};
use std::io::{Cursor, Write};

fn deflated(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        let options =
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Deflated);
        zip.start_file(name, options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_backup_gives_its_documents_back_also_when_a_mac_has_packed_it_again() {
    let entries = vec![("Füchsin.aseprite".to_owned(), vec![1, 2]), ("B.ASEPRITE".to_owned(), vec![3])];
    let written = archive::write(&entries).unwrap();
    assert_eq!(
        (format::recognise(&written), archive::backup(&written)),
        (Ok(FileKind::Archive), Ok(entries.clone()))
    );
    let repacked = deflated(&[
        ("Backup/Füchsin.aseprite", &[1, 2]),
        ("__MACOSX/Backup/._B.ASEPRITE", &[9]),
        ("Backup/notes.txt", &[9]),
        ("Backup/B.ASEPRITE", &[3]),
    ]);
    assert_eq!(archive::backup(&repacked), Ok(entries));
}

#[test]
fn an_archive_that_is_cut_off_lies_about_a_size_or_holds_no_document_is_refused() {
    let message = |bytes: &[u8]| archive::backup(bytes).unwrap_err().message;
    let good = deflated(&[("A.aseprite", &[7; 5000])]);
    for length in 0..good.len() {
        assert!(message(&good[..length]).contains("damaged"), "{length}");
    }
    // The unpacked size is 24 bytes into the file's entry in the directory.
    let size_at = good.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    for (size, words) in [(10_u32, "damaged"), (400 << 20, "320 MiB")] {
        let mut lying = good.clone();
        lying[size_at..][..4].copy_from_slice(&size.to_le_bytes());
        assert!(message(&lying).contains(words), "{size}");
    }
    assert!(message(&deflated(&[("sheet.png", &[1])])).contains("no backup"));
}

#[test]
fn a_document_takes_its_files_name_unless_that_only_stands_for_its_own() {
    for (file, own, name) in [
        ("enemy.piskel", "New Piskel", "enemy"),
        ("boss.v2.aseprite", "Hero", "boss.v2"),
        ("Day_night.aseprite", "Day/night", "Day/night"),
        ("a\u{202e}gnp.png", "Imported", "agnp"),
    ] {
        assert_eq!(name_from_file(file, own), name);
    }
}

#[test]
fn a_name_that_turns_text_round_does_not_reach_a_files_name() {
    let document = animation(&[row(&[RED])]);
    let export = Export { format: FileFormat::Sheet, name: "a\u{202e}b".into(), ..Export::whole(&document) };
    let file = format::export(&document, &export, true, &|_| ()).unwrap();
    let mut zip = zip::ZipArchive::new(Cursor::new(file.bytes)).unwrap();
    let names = [0, 1].map(|index| zip.by_index(index).unwrap().name_raw().to_vec());
    assert_eq!((file.name.as_str(), names), ("ab.zip", [b"ab.png".to_vec(), b"ab.json".to_vec()]));
}
