//! `pricing_machine_readable`: can a price be read without running scripts?

use super::{CLOSED, SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::SiteFacts;

pub const CHECK: SiteCheck = Check {
    id: "pricing_machine_readable",
    why: "Most agents read a page as it is served. Full points if the visible text of the homepage, a pricing \
        page or a product page has an amount with a currency. Funding figures, discounts and shipping \
        thresholds are not prices.",
    findings: &[&FOUND, &MISSING, &UNKNOWN, &CLOSED],
    judge,
};

static FOUND: Finding = Finding { slug: "price-readable", meaning: "A price is in the served text.", fix: "" };

static MISSING: Finding = Finding {
    slug: "price-not-readable",
    meaning: "No price is in the served text.",
    fix: "Render prices on the server, as text with a currency, on a page that the homepage links to.",
};

fn judge(facts: &SiteFacts) -> Outcome {
    let missing = || MISSING.zero("The served text has no amount with a currency.");
    award(&facts.price, |()| FOUND.full("A price can be read without running scripts."), missing)
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::fake_site::*;

    #[test]
    fn a_real_page_is_told_from_a_catch_all_in_the_same_frame() {
        shop("").on("*", page("")).on("/pricing", page("$4")).finds(CHECK.id, "price-readable");
    }

    #[test]
    fn the_pricing_page_is_found_by_any_signpost() {
        let priced = |site: Shop| {
            site.on("/x/7", reply(200, "text/html; charset=shift_jis", &b"<p>980\x89\x7e"[..]))
                .finds(CHECK.id, "price-readable")
        };
        priced(shop("<base href=/x/><a href=7>料金プラン</a>"));
        priced(shop("").on("/llms.txt", text("- [Preise](x/7)")));
        priced(shop("<meta http-equiv=refresh content='0; url=/x/7'>"));
        let map = reply(200, "text/xml", "<urlset><url><loc>https://kiln.example/es/precios</loc></url></urlset>");
        priced(shop("").on("/sitemap.xml", map).on("/es/precios", moved("/x/7")));
    }

    #[test]
    fn prices_count_only_from_own_hosts() {
        let site = shop("").on("/pricing", moved("https://other.example/p")).on("https://other.example/p", page("$4"));
        site.finds(CHECK.id, "price-not-readable");
        let essay =
            shop("<a href=/resources/how-to-price-your-pots-for-markets>How to price your pots for markets</a>");
        essay.on("/resources/how-to-price-your-pots-for-markets", page("$4")).finds(CHECK.id, "price-not-readable");
        shop("<pre>awk '{print $1}'</pre>").finds(CHECK.id, "price-not-readable");
    }
}
