//! The layers of docs/architecture.md, held against the source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// Top to bottom. A module may import from the rows below it, and from its own row if that makes no circle.
const ROWS: &[&[&str]] = &[
    &["cli"],
    &["replay"],
    &["run"],
    &["agent_script", "demo"],
    &["gather"],
    &["web", "browser", "models"],
    &["policy"],
    &["limits", "store", "process"],
    &["report"],
    &["judge"],
    &["fixes"],
    &["score", "checks", "verdict"],
    &["facts"],
    &["formats"],
    &["config", "record"],
];

/// This module and all below it compute from a recording alone.
const FIRST_PURE: &str = "report";

/// What holds a page or an answer as it came. A check that had one could take a failure for an absence.
const PAGE_TYPES: &[&str] = &["Crawl", "Document", "Page", "Exchange", "Response", "Recording", "Job", "Event"];

struct SourceFile {
    /// From `src`.
    path: String,
    module: String,
    /// Without comments, strings and tests.
    code: String,
}

impl SourceFile {
    fn new(path: &str, text: &str) -> Self {
        static NOT_CODE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r##"(?s)//[^\n]*|'\\?"'|r#".*?"#|"(?:[^"\\]|\\.)*""##).unwrap());
        let (product, _tests) = text.split_once("#[cfg(test)]\nmod tests {").unwrap_or((text, ""));
        Self {
            path: path.to_owned(),
            module: path.split(['/', '.']).next().unwrap().to_owned(),
            code: NOT_CODE.replace_all(product, "").into_owned(),
        }
    }

    /// The first name of each path that starts at the crate's root.
    fn imports(&self) -> BTreeSet<&str> {
        let depth = self.path.trim_end_matches("/mod.rs").split('/').count();
        let from_root = Regex::new(&format!(r"\b(?:crate::|(?:super::){{{depth}}})(\w+|\{{|\*)")).unwrap();
        let names = from_root.captures_iter(&self.code).map(|found| found.get(1).unwrap().as_str());
        names.filter(|name| *name != self.module).collect()
    }

    /// Imports from above, and those that hide their module, such as `crate::{..}`.
    fn wrong_imports(&self) -> Vec<&str> {
        let own = row(&self.module).unwrap_or_else(|| panic!("give {} a row", self.module));
        self.imports().into_iter().filter(|name| row(name).is_none_or(|row| row < own)).collect()
    }

    fn uses(&self, pattern: &str) -> Vec<String> {
        let pattern = Regex::new(pattern).unwrap();
        pattern.find_iter(&self.code).map(|found| format!("{}: {}", self.path, found.as_str())).collect()
    }
}

fn row(module: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&module))
}

/// The library's files, without those that only tests compile.
static FILES: LazyLock<Vec<SourceFile>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let test_module =
        Regex::new(r"#\[cfg\((?:test|any\(test, fuzzing\))\)\]\n(?:(?:///|#\[).*\n)*(?:pub(?:\(\w+\))? )?mod (\w+);")
            .unwrap();
    let mut texts = BTreeMap::new();
    let mut test_modules = Vec::new();
    for entry in walkdir::WalkDir::new(&root) {
        let file = entry.unwrap().into_path();
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        let Some(stem) = path.strip_suffix(".rs") else { continue };
        let text = std::fs::read_to_string(&file).unwrap();
        let folder = if stem == "lib" { "" } else { stem.trim_end_matches("/mod") };
        test_modules.extend(test_module.captures_iter(&text).map(|found| Path::new(folder).join(&found[1])));
        texts.insert(path, text);
    }
    let is_test = |path: &str| test_modules.iter().any(|module| Path::new(path).with_extension("").starts_with(module));
    texts.retain(|path, _| !is_test(path) && path != "lib.rs" && path != "main.rs");
    texts.iter().map(|(path, text)| SourceFile::new(path, text)).collect()
});

#[test]
fn no_module_imports_from_a_row_above() {
    let wrong: Vec<_> = FILES.iter().map(|file| (&file.path, file.wrong_imports())).collect();
    let wrong: Vec<_> = wrong.into_iter().filter(|(_, names)| !names.is_empty()).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn modules_of_one_row_make_no_circle() {
    let mut imports = BTreeMap::<&str, BTreeSet<&str>>::new();
    for file in FILES.iter() {
        imports.entry(&file.module).or_default().extend(file.imports());
    }
    while let Some((&leaf, _)) = imports.iter().find(|(_, names)| names.iter().all(|name| !imports.contains_key(name)))
    {
        imports.remove(leaf);
    }
    assert!(imports.is_empty(), "a circle is among {:?}", imports.keys());
}

#[test]
fn checks_see_facts_and_never_pages() {
    let pattern = format!(r"\b(?:formats::|(?:{})\b)", PAGE_TYPES.join("|"));
    let checks: Vec<_> = FILES.iter().filter(|file| file.module == "checks").collect();
    assert!(!checks.is_empty());
    let found: Vec<_> = checks.iter().flat_map(|file| file.uses(&pattern)).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn the_lower_rows_have_no_io_clock_or_async() {
    let impure = r"\b(?:async|tokio|reqwest|rusqlite|std::(?:fs|env|process|thread)|\w+::now)\b";
    let pure = FILES.iter().filter(|file| row(&file.module) >= row(FIRST_PURE));
    let found: Vec<_> = pure.flat_map(|file| file.uses(impure)).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn site_scoring_does_not_import_agent_script() {
    let importers = FILES.iter().filter(|file| file.imports().contains("agent_script"));
    let below_run: Vec<_> = importers.filter(|file| row(&file.module) > row("run")).map(|file| &file.path).collect();
    assert!(below_run.is_empty(), "{below_run:#?}");
}

#[test]
fn each_way_to_write_an_upward_import_is_seen() {
    for (path, text, wrong) in [
        ("facts/price.rs", "use crate::web::Web;", "web"),
        ("facts/price.rs", "fn f() { super::super::store::open() }", "store"),
        ("facts/mod.rs", "use super::gather::*;", "gather"),
        ("facts/price.rs", "use crate::{record, web};", "{"),
        ("facts/price.rs", "use crate::Report;", "Report"),
    ] {
        assert_eq!(SourceFile::new(path, text).wrong_imports(), [wrong], "{text}");
    }
    let sound = "// See crate::web.\nuse crate::record::Site;\nuse super::prose;";
    assert_eq!(SourceFile::new("facts/price.rs", sound).wrong_imports(), [""; 0]);
}
