use super::*;

const HTTPS: &str = "https_hsts";
const POLICIES: &str = "policies_present";

#[test]
fn hsts_must_be_in_force() {
    for (headers, slug) in [
        (&["includeSubDomains; MAX-AGE=\"60\""][..], "https-with-hsts"),
        (&["includeSubDomains"], "https-without-hsts"),
        (&["max-age=0", "max-age=60"], "https-without-hsts"),
    ] {
        let home = headers.iter().fold(page(""), |home, value| with(home, "strict-transport-security", value));
        shop("").on("/", home).finds(HTTPS, slug);
    }
}

#[test]
fn a_site_without_https_is_read_over_http() {
    let plain = shop("").on("http://kiln.example/", page("$4"));
    for kind in [FailureKind::Certificate, FailureKind::Refused] {
        let site = plain.clone().on("/", failure(kind));
        site.finds(HTTPS, "no-https");
        site.finds("pricing_machine_readable", "price-readable");
    }
    plain.clone().on("/", moved("http://kiln.example/")).finds(HTTPS, "no-https");
    plain.clone().on("/", failure(FailureKind::Timeout)).finds(HTTPS, "no-clear-answer");
    plain.named("http://kiln.example").finds(HTTPS, "https-without-hsts");
    shop("").named("http://localhost:81").finds(HTTPS, "loopback-http");
    shop("").on("*", failure(FailureKind::NoSuchHost)).named("gone.example").finds(HTTPS, "no-clear-answer");
}

#[test]
fn identity_is_the_sellers_own() {
    let (name, contact, missing) = ("identity-without-contact", "identity-without-name", "identity-missing");
    let organization =
        json_ld(json!({"@type": "Organization", "name": "K", "address": {"streetAddress": "1 Kiln Row"}}));
    let brand = json_ld(json!({"@type": "Product", "brand": {"@type": "Organization", "name": "Clayco"}}));
    homepages(
        "org_identity",
        &[
            (&organization, "identity-complete"),
            ("© 2026 Töpferei Lehm GmbH & Co. KG", name),
            ("運営会社：株式会社かま", name),
            ("Garncarnia Sp. z o.o.", name),
            ("<p>© 2026 37clays LLC</p><p>Fired daily.", name),
            ("© Yao Ceramics Co.,Ltd.", name),
            ("Unit 4, Riverside Park, Leeds LS1 4AP", contact),
            ("Av. Paulista, 1000 - São Paulo - SP, 01310-100", contact),
            ("Tested on a phone, Galaxy S9 4GB", missing),
            ("kilnworks gmbh", name),
            ("Wir sind eine GmbH", missing),
            ("Malostranské náměstí 1, 118 00 Praha", contact),
            ("Kiln Street is 12 km from 3000 Lakes", missing),
            ("Monitoring 24 hours, 10000 Requests", missing),
            ("Tel. 030 1234567", contact),
            ("+44 20 7946 0000", contact),
            ("12 Harbour Street, Portland, OR 97201", contact),
            ("Lehmstraße 4<br>10115 Berlin", contact),
            ("8 rue des Fours, 75011 Paris", contact),
            ("〒100-0001 東京都千代田区1-1", contact),
            ("post [at] kiln.example", contact),
            ("Am Ofen 4, 56203 Grenzhausen", contact),
            ("9 Potters Green<br>Austin, TX 78701", contact),
            ("경기도 이천시 도자예술로 62", contact),
            ("愛知県瀬戸市蔵所町1-1", contact),
            ("05 55 12 34 56", contact),
            ("Tier 2, 10000 Requests, firmware 10.200.300.4000, at +50.4371 7.6690", missing),
            (&brand, missing),
            ("Powered by Cartly Inc.", missing),
            ("Stands for the iPhone SE, shipped from Adelaide, SA.", missing),
            ("<footer>Lerverk AB</footer>", name),
            ("Payments are processed by Stripe, Inc.", missing),
            ("<blockquote>Lovely bowls. — Ana, Bistro Ltd</blockquote>", missing),
            ("Summer Limited Edition, SOLD AS IS", missing),
            ("Enter you@example.com or see logo@2x.png", missing),
            ("<a href='mailto:?subject=Look'>Share</a>", missing),
            ("Order 1234567890 shipped on 2026-01-02, the best way to 5000 Customers", missing),
        ],
    );
}

#[test]
fn policies_may_be_sections_files_or_hosted_elsewhere() {
    let links = "<a href=/a>利用規約</a> <a href=https://policies.example/9>Privacy policy</a>";
    let site = shop(links).on("https://policies.example/9", reply(200, "application/pdf", "%PDF-1.7 privacy"));
    site.clone().on("/a", page("<h2>7. Refunds</h2><p>Broken pots are replaced.")).finds(POLICIES, "policies-complete");
    site.clone().on("/a", text("# Terms\n\n## Returns\n\nWithin a month.")).finds(POLICIES, "policies-complete");
    let dead_link = site.on("/a", page("<p>Be kind.</p><a href=/gone>Refunds</a>"));
    assert_eq!(dead_link.finds(POLICIES, "policies-incomplete"), Credit::Share(2.0 / 3.0));
    let hub = "<h2>Terms</h2><p>Be kind to the pots.<h2>Privacy</h2><p>We keep nothing.<h2>Returns</h2><p>Within thirty days.";
    shop("<a href=/legal>Legal</a>").on("/legal", page(hub)).finds(POLICIES, "policies-complete");
}

#[test]
fn others_policies_and_error_pages_are_none() {
    let recaptcha = shop("<a href=https://policies.google.com/privacy>Privacy Policy</a>");
    for site in [
        recaptcha.on("https://policies.google.com/privacy", titled("Privacy Policy", "")),
        shop("<a href=/terms>Terms</a>").on("/terms", titled("Page not found", "")),
        shop("<a href=/blog/privacy-matters>Why privacy matters to every potter</a>")
            .on("/blog/privacy-matters", titled("Privacy matters", "")),
    ] {
        site.finds(POLICIES, "policies-missing");
    }
    shop("<a href=/terms>Terms</a>").on("/terms", failure(FailureKind::Reset)).finds(POLICIES, "no-clear-answer");
}

#[test]
fn a_review_profile_must_be_the_sites_own() {
    let (rated, praised, missing) = ("reviews-found", "testimonials-only", "reputation-missing");
    homepages(
        "reputation_signals",
        &[
            ("<a href=https://de.trustpilot.com/review/kiln.example>x</a>", rated),
            ("<a href=https://www.g2.com/products/kilnworks/reviews>x</a>", rated),
            ("<p itemscope itemtype=https://schema.org/AggregateRating><b itemprop=ratingValue>4.5</b>", rated),
            ("<h2>What our customers say</h2><p>The bowls outlived the restaurant.", praised),
            ("<blockquote>The bowls outlived the restaurant.<cite>Ana</cite></blockquote>", praised),
            ("<blockquote>The bowls outlived the restaurant. — Ana</blockquote>", praised),
            ("<blockquote>The bowls outlived the restaurant.</blockquote><p>Ana Ruiz, chef", praised),
            ("<figure><blockquote>The bowls outlived us all.</blockquote><figcaption>Ana</figure>", praised),
            ("<div class=testimonial-card>The bowls outlived the restaurant.</div>", praised),
            ("<blockquote>Note: glazes vary from batch to batch.</blockquote><footer>Fired daily</footer>", missing),
            (
                "<blockquote>Keep pots from frost — they may crack.</blockquote><p>If one does, write to us at once.",
                missing,
            ),
            ("<body class=has-testimonials>Our pots are fired daily, in a wood kiln.", missing),
            ("<p>“The bowls outlived the restaurant itself.”<p>Ana, chef", praised),
            ("<a href=https://www.trustpilot.com/review/rival.example>x</a>", missing),
            ("<a href=https://www.g2.com/products/glazer/reviews>Rate us</a>", rated),
            ("<h2>Customer reviews</h2><p>No reviews have been written so far.", missing),
            ("<a href=https://www.trustpilot.com/>x</a>", missing),
            ("<a href=https://trustpilot.com.other.example/review/kiln.example>x</a>", missing),
            ("<a href=https://trustpilot.github.io/review/kiln.example>x</a>", missing),
            ("<a href=/t>Testimonials</a><p>And much more besides that.", missing),
        ],
    );
}
