use std::io::Write;

use proptest::prelude::*;

use super::*;

fn names(list: &SiteList) -> Vec<&str> {
    list.entries.iter().map(|entry| entry.subject.name()).collect()
}

#[test]
fn each_way_of_writing_two_sites_gives_those_two() {
    for text in [
        "# nightly, \"draft\n\r\n  HTTPS://A.example/ \r\nb.example  # new, see c.example\r\na.example",
        "a.example\rb.example\r",
        "1,a.example\n2,b.example\n",
        "#REF!,a.example\n#2,c.example\n3,b.example\n",
        "label,url\n#1 Maps,a.example\nB,b.example\n",
        "1. a.example\n- b.example\n",
        "a.example, b.example",
        "domain,label\na.example,\"Shop A\nb.example,B",
        "sites.csv,\ndomain,task\na.example,buy\nb.example,",
        "Sites for 2027\n\nURL\na.example\n\nb.example\n",
        "Rivals;;\nName; Domain ;Task\n\"A; Ltd\";a.example;buy one, cheaply\n;;\nB;https://b.example;\n",
        "sep=;\n#;Site;Website URL\n#1;Shop A;a.example\n#2;Shop B;b.example\n",
        "label\tsite\nA, Inc.\ta.example\nlabel\tsite\nc.example\tb.example\n",
        "| domain | task |\n| a.example | x |\n| b.example | y |\n",
        "Client,Web address\nc.example,https://a.example/\nd.example,b.example\n",
        "Site,Website URL,Logo URL\nc.example,a.example,cdn.example/c.png\nd.example,b.example,cdn.example/d.png\n",
        "Client,Email address,Address,Shop\nc.example,me@c.example,1 Quay St.,a.example\nd.example,,,b.example\n",
        "Kunde;Adresse im Netz\nc.example;https://a.example\nd.example;b.example\n",
        "Kunde;Laden\nc.example;a.example\nKarten GmbH;b.example\n",
        "name, domain\nA, \"a.example\"\n# C, c.example\nB, b.example\n",
    ] {
        let list = SiteList::parse(text);
        assert_eq!((names(&list), &*list.bad_rows), (vec!["a.example", "b.example"], &[][..]), "{text:?}");
    }
}

#[test]
fn duplicates_merge_their_tasks_and_keep_https() {
    let list =
        SiteList::parse("site,task,label\nhttp://bücher.example,buy a map,\nxn--bcher-kva.example,rent a map,Books\n");
    let [entry] = &list.entries[..] else { panic!("{list:?}") };
    assert_eq!(
        (&entry.tasks[..], entry.label.as_deref()),
        (&["buy a map".to_owned(), "rent a map".to_owned()][..], Some("Books"))
    );
    assert_eq!(entry.subject, Subject::Site("https://bücher.example".parse().unwrap()));
}

#[test]
fn bad_rows_are_named_by_line_and_spoil_nothing() {
    for text in [
        "a.example\n\n\nnot a site\n# fine\nftp://x.example\nb.example",
        "url,label\na.example\n\n,orphan\n\nx\nb.example",
        "url,task\na.example,buy,,# new\n\nc.example,buy one, cheap\n\nx\nb.example,\"buy one, cheap\"",
    ] {
        let list = SiteList::parse(text);
        assert_eq!(names(&list), ["a.example", "b.example"]);
        assert_eq!(list.bad_rows.iter().map(|row| row.line).collect::<Vec<_>>(), [4, 6]);
    }
}

#[test]
fn columns_that_cannot_be_told_apart_are_refused() {
    let list = SiteList::parse("Kunde;Laden\nc.example;a.example\n");
    assert_eq!(list.entries, []);
    assert!(list.bad_rows[0].cause.contains("several columns"), "{list:?}");
}

#[test]
fn a_name_does_not_stand_in_for_a_missing_site() {
    let list = SiteList::parse("Client,Web address\nc.example,\n");
    assert_eq!(list.entries, []);
    assert_eq!(list.bad_rows, [BadRow { line: 2, cause: "the row has no site".into() }]);
}

#[test]
fn a_site_is_listed_once_in_each_group_and_for_each_query() {
    let rows = "client,group,url\nA,one,a.example\n,two,a.example\n,one,a.example/\nB,one,a.example?shop=2\n";
    let list = SiteList::parse(rows);
    assert_eq!(names(&list), ["a.example", "a.example", "a.example#2"]);
    assert_eq!(list.entries[1].group.as_deref(), Some("two"));
    assert_eq!(list.entries[2].label.as_deref(), Some("B"));
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut file);
    for (path, content) in parts {
        let (mut entry, config) =
            archive.new_file(*path).compression_method(rawzip::CompressionMethod::DEFLATE).start().unwrap();
        let mut writer = config.wrap(flate2::write::DeflateEncoder::new(&mut entry, Default::default()));
        writer.write_all(content.as_bytes()).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    file
}

/// A hidden sheet, a sheet of notes, and then the list, with shared, rich, inline and computed text, and gaps.
fn workbook() -> Vec<u8> {
    let tabs = r#"<workbook><sheets><sheet name="Old" state="hidden" r:id="1"/><sheet name="Notes" r:id="1"/>
        <sheet name="Shops" r:id="2"/></sheets></workbook>"#;
    let links = r#"<Relationships><Relationship Id="1" Target="one.xml"/><Relationship Id="2" Target="/xl/two.xml"/>
        <Relationship Id="3" Type="x/sharedStrings" Target="strings.xml"/></Relationships>"#;
    let strings = "<sst><si><t>Client</t></si><si><t/></si><si><t>Web address</t></si>
        <si><r><t>Caf&#233; </t></r><r><t>&amp; Co_x000D_</t></r><rPh><t>guide</t></rPh></si></sst>";
    let notes = r#"<worksheet><row><c t="inlineStr"><is><t>wiki.example</t></is></c></row></worksheet>"#;
    let shops = r#"<x:worksheet><x:row r="3"><x:c r="B3" t="s"><x:v>0</x:v></x:c><x:c r="AA3" t="s"><x:v>2</x:v></x:c></x:row>
        <x:row r="4"><x:c r="B4" t="s"><x:v>3</x:v></x:c><x:c r="C4"/><x:c r="AA4" t="str"><x:f>LOWER(Z1)</x:f><x:v>a.example</x:v></x:c></x:row>
        <x:row r="5"/><x:row r="9"><x:c r="AA9"><x:v>1.5</x:v></x:c></x:row></x:worksheet>"#;
    archive(&[
        ("xl/workbook.xml", tabs),
        ("xl/_rels/workbook.xml.rels", links),
        ("xl/strings.xml", strings),
        ("xl/one.xml", notes),
        ("xl/two.xml", shops),
    ])
}

#[test]
fn a_workbook_gives_its_sheet_of_sites() {
    let list = SiteList::parse_workbook(&workbook()).unwrap();
    assert_eq!(names(&list), ["a.example"]);
    assert_eq!(list.entries[0].label.as_deref(), Some("Café & Co"));
    assert_eq!(list.bad_rows.iter().map(|row| row.line).collect::<Vec<_>>(), [9]);
    assert_eq!(list.other_sheets, ["Notes"]);
    assert!(matches!(SiteList::parse_workbook(&archive(&[("content.xml", "")])), Err(WorkbookError::Foreign)));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_damaged_workbook_gives_no_other_site(offset: prop::sample::Index, bit in 0..8u8) {
        let mut file = workbook();
        let offset = offset.index(file.len());
        file[offset] ^= 1u8 << bit;
        if let Ok(list) = SiteList::parse_workbook(&file) {
            prop_assert_eq!(names(&list), ["a.example"]);
        }
    }

    #[test]
    fn any_text_gives_distinct_sites(text in r##"([a-c]\.example|url|task|[,;\t|"#\r\n 1é]){0,40}"##) {
        let list = SiteList::parse(&text);
        prop_assert!(itertools::Itertools::all_unique(&mut names(&list).into_iter()));
    }
}
