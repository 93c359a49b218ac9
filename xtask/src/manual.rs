//! The manual's `cargo xtask` lines take minutes to run, so they are only parsed.

use std::fs;

use clap::Parser;

use crate::{Command, repository};

#[test]
fn every_line_that_the_manual_gives_is_accepted() {
    let entries =
        |folder| fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let readmes = entries("crates").map(|folder| folder.join("README.md"));
    let pages = entries(".").chain(entries("docs")).chain(readmes);
    let mut count = 0;
    for page in pages.filter(|path| path.extension().is_some_and(|end| end == "md") && path.exists()) {
        let text = fs::read_to_string(&page).unwrap().replace("\\\n", " ");
        let blocks = text.split("```").filter(|block| block.starts_with("sh\n"));
        for (_, rest) in blocks.flat_map(str::lines).filter_map(|line| line.split_once("cargo xtask ")) {
            // A synopsis has its optional words in brackets.
            let words = rest.split_whitespace().take_while(|&word| word != "#");
            let words = words.map(|word| word.trim_end_matches("...").trim_matches(['[', ']']));
            if let Err(error) = Command::try_parse_from(["xtask"].into_iter().chain(words)) {
                panic!("{}: `cargo xtask {rest}`: {error}", page.display());
            }
            count += 1;
        }
    }
    assert!(count > 5);
}
