//! `pricing_machine_readable`: can a price be read without running scripts?

use super::{CLOSED, SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::SiteFacts;

pub const CHECK: SiteCheck = Check {
    id: "pricing_machine_readable",
    why: "Most agents read a page as it is served. Full points if the visible text of the homepage, a pricing \
        page or a product page has an amount with a currency. It must be the price of something that \
        the site sells, and not a fee, a threshold or a sum in an article.",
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

    use serde_json::json;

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
    fn the_products_own_price_is_quoted() {
        let marked = json_ld(json!({"@type": "Product", "offers": {"price": "12.5"}}));
        for body in [
            "<p>Delivery <b class=price>$5.00</b><p>$12<sup>50</sup>",
            "<p>Delivery: $5.00<p><del>$20.00</del> <b>$12.50</b>",
            "<div class=related-items><p>$7.00</div><p class=price>$12.50",
            "<nav><p class=price>$3.00</nav><p>A gift box adds $2.00 to the total for any one jug.<p>$12.50",
            &format!("<p>Lid $3.00<p>Jug $12.50{marked}"),
        ] {
            let quotation = judge(&shop(body).facts()).evidence.sources[0].quote.clone().unwrap();
            assert_eq!(quotation.split_once('$').unwrap().1, "12.50", "{body}");
        }
    }

    #[test]
    fn other_amounts_are_told_by_where_they_stand() {
        let article = json_ld(json!({"@type": "NewsArticle"}));
        let price = "price-readable";
        let none = "price-not-readable";
        homepages(
            CHECK.id,
            &[
                ("<dl><dt>Shipping<dd>$5.00<dt>Subtotal<dd>$0.00</dl>", none),
                ("<a href=/gifts>Gifts under $50</a>", none),
                ("The county paid the potter $449,000 for a mural that nobody in the town had asked for.", none),
                (
                    &format!("The rival's jug costs $40 and is said by those who own one to pour very badly.{article}"),
                    none,
                ),
                ("Our evening class, with all clay and glazes and a place in the kiln, costs $140.", price),
                ("<b class=price>11,50 Br</b><button>Add to cart</button>", price),
                ("<b class=price>2,50 kg</b><button>Add to cart</button>", none),
            ],
        );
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
