//! `reputation_signals`: does anyone vouch for the seller?

use super::{CLOSED, SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::SiteFacts;

pub const CHECK: SiteCheck = Check {
    id: "reputation_signals",
    why: "An agent weighs what others say of a seller. Full points for rating or review markup, or a link to \
        the site's own profile on a review service. Half for testimonials alone.",
    findings: &[&RATED, &PRAISED, &MISSING, &UNKNOWN, &CLOSED],
    judge,
};

static RATED: Finding =
    Finding { slug: "reviews-found", meaning: "There is rating markup or a review profile.", fix: "" };

static PRAISED: Finding = Finding {
    slug: "testimonials-only",
    meaning: "There are testimonials, which an agent cannot verify.",
    fix: "Link to your profile on a review service, or add AggregateRating markup for real reviews.",
};

static MISSING: Finding = Finding {
    slug: "reputation-missing",
    meaning: "Nothing vouches for the seller.",
    fix: "Link to your profile on a review service, or add AggregateRating markup for real reviews.",
};

fn judge(facts: &SiteFacts) -> Outcome {
    let praised = |_: &()| PRAISED.share(0.5, "There are testimonials, but no ratings or review profile.");
    let missing = || MISSING.zero("No ratings, review profile or testimonials were found.");
    let rated = |_: &()| RATED.full("Ratings or a review profile vouch for the seller.");
    award(&facts.rating, rated, || award(&facts.testimonial, praised, missing))
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::fake_site::*;

    #[test]
    fn a_review_profile_must_be_the_sites_own() {
        let rated = "reviews-found";
        let praised = "testimonials-only";
        let missing = "reputation-missing";
        homepages(
            CHECK.id,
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
                (
                    "<blockquote>Note: glazes vary from batch to batch.</blockquote><footer>Fired daily</footer>",
                    missing,
                ),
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
                ("<h2>Customer reviews</h2><a href=/r>Write one</a><h2>You may like</h2><p>Large jug", missing),
                ("<div class=reviews><p>Only customers who bought it may leave a review.</div>", missing),
                ("<p>“The kiln was lit before anyone arrived,” said Ana Ruiz, who owns it.", missing),
                (
                    "<meta property=og:type content=article><meta property=article:published_time content=2026>\
                    <blockquote>The kiln was lit before dawn.<cite>Ana</cite></blockquote>",
                    missing,
                ),
                ("<footer><a href=https://www.yelp.com/biz/pots-leeds>Yelp</a></footer>", rated),
                ("<a href=https://trustpilot.com.other.example/review/kiln.example>x</a>", missing),
                ("<a href=https://trustpilot.github.io/review/kiln.example>x</a>", missing),
                ("<a href=/t>Testimonials</a><p>And much more besides that.", missing),
            ],
        );
    }
}
