//! `sitemap`: can an agent list the site's pages?

use super::{CLOSED, SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::SiteFacts;

pub const CHECK: SiteCheck = Check {
    id: "sitemap",
    why: "Without a list of pages an agent has to guess addresses. Full points if /sitemap.xml, or a file that \
        robots.txt names, really is a sitemap or a sitemap index. It may be gzipped.",
    findings: &[&FOUND, &MISSING, &UNKNOWN, &CLOSED],
    judge,
};

static FOUND: Finding = Finding { slug: "sitemap-found", meaning: "A sitemap loads.", fix: "" };

static MISSING: Finding = Finding {
    slug: "sitemap-missing",
    meaning: "No sitemap loads.",
    fix: "Publish /sitemap.xml, or correct the Sitemap line in robots.txt.",
};

fn judge(facts: &SiteFacts) -> Outcome {
    let missing = || MISSING.zero("Neither /sitemap.xml nor a file named in robots.txt is a sitemap.");
    award(&facts.sitemap, |()| FOUND.full("The site has a sitemap."), missing)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::fake_site::*;

    #[test]
    fn a_sitemap_may_be_gzipped_elsewhere_and_must_be_one() {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        packer.write_all(b"<?xml version='1.0'?><s:sitemapindex xmlns:s='x'></s:sitemapindex>").unwrap();
        let named = shop("").on("/robots.txt", text("sitemap: https://cdn.other.example/a.xml.gz"));
        named
            .on("https://cdn.other.example/a.xml.gz", reply(200, "application/gzip", packer.finish().unwrap()))
            .finds(CHECK.id, "sitemap-found");
        shop("")
            .on("/sitemap.xml", reply(200, "text/xml", "<?xml version='1.0'?><Error>urlset</Error>"))
            .finds(CHECK.id, "sitemap-missing");
    }
}
