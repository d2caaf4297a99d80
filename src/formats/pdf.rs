//! The text of a PDF, such as a price list.

use lopdf::{Document, LoadOptions};

const MOST_PAGES: usize = 100;
/// The most bytes that one of its streams may unpack to.
const LARGEST_STREAM: usize = 16 << 20;

/// Whether a body is a PDF, whatever its media type says.
pub fn is_pdf(body: &[u8]) -> bool {
    body.starts_with(b"%PDF-")
}

/// The text of the first pages. Text in a font that cannot be decoded is left out.
pub fn text(body: &[u8]) -> Result<String, lopdf::Error> {
    let document = Document::load_mem_with_options(body, LoadOptions::with_max_decompressed_size(LARGEST_STREAM))?;
    let pages: Vec<_> = document.get_pages().into_keys().take(MOST_PAGES).collect();
    Ok(document.extract_text_chunks_with_limit(&pages, LARGEST_STREAM).into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use lopdf::{Object, Stream, dictionary};

    use super::*;

    fn price_list() -> Vec<u8> {
        let mut document = Document::with_version("1.5");
        let pages = document.new_object_id();
        let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica", "Encoding" => "WinAnsiEncoding"};
        let lines = b"BT /F1 12 Tf 50 700 Td (Hemp coil) Tj ET BT /F1 12 Tf 300 700 Td (\xa312.40) Tj ET";
        let contents = document.add_object(Stream::new(dictionary! {}, lines.to_vec()));
        let resources = dictionary! {"Font" => dictionary! {"F1" => font}};
        let page = document.add_object(
            dictionary! {"Type" => "Page", "Parent" => pages, "Contents" => contents, "Resources" => resources},
        );
        document.set_object(pages, dictionary! {"Type" => "Pages", "Kids" => vec![Object::from(page)], "Count" => 1});
        let catalog = document.add_object(dictionary! {"Type" => "Catalog", "Pages" => pages});
        document.trailer.set("Root", catalog);
        let mut file = Vec::new();
        document.save_to(&mut file).unwrap();
        file
    }

    #[test]
    fn a_price_list_is_read() {
        assert!(is_pdf(&price_list()));
        assert_eq!(text(&price_list()).unwrap(), "Hemp coil\n£12.40\n");
    }

    #[test]
    fn a_file_that_was_cut_short_gives_no_text() {
        assert_eq!(text(&price_list()[..40]).unwrap_or_default(), "");
    }
}
