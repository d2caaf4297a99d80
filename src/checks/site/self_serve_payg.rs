//! `self_serve_payg`: can a customer begin without talking to anyone?

use super::{CLOSED, SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::{LiveOffer, SiteFacts};

pub const CHECK: SiteCheck = Check {
    id: "self_serve_payg",
    why: "An agent cannot take a sales call, and often cannot open an account. Full points when a live 402 \
        proves that no signup is needed. Half for self-serve signup or checkout; a newsletter is neither. \
        None when the only way in is through sales.",
    findings: &[&NO_SIGNUP, &SIGNUP, &SALES, &NO_SIGN, &UNKNOWN, &CLOSED],
    judge,
};

static NO_SIGNUP: Finding =
    Finding { slug: "no-signup-needed", meaning: "An agent can pay and call with no account.", fix: "" };

static SIGNUP: Finding = Finding {
    slug: "self-serve-signup",
    meaning: "Customers can sign up or check out by themselves.",
    fix: "Let agents pay per call with x402 or MPP, so that they need no account.",
};

static SALES: Finding = Finding {
    slug: "sales-gated",
    meaning: "The only way in is through sales.",
    fix: "Offer a plan that can be bought without talking to anyone.",
};

pub static NO_SIGN: Finding = Finding {
    slug: "no-way-in-found",
    meaning: "The site shows neither a signup, a checkout nor a sales contact.",
    fix: "Link to the way to buy from the homepage.",
};

fn judge(facts: &SiteFacts) -> Outcome {
    let no_signup = |_: &LiveOffer| NO_SIGNUP.full("A live 402 shows that a call can be bought with no account.");
    let signup = |_: &()| {
        SIGNUP.share(0.5, "Customers can sign up or check out by themselves. The other half is for a call that a program can pay for with no account.")
    };
    award(&facts.live_offer, no_signup, || award(&facts.self_serve, signup, || without_self_serve(facts)))
}

fn without_self_serve(facts: &SiteFacts) -> Outcome {
    let no_sign = || NO_SIGN.cant_test("There is no sign of a signup, a checkout or a sales process.");
    award(&facts.sales_contact, |()| SALES.zero("The only way in that was found is through sales."), no_sign)
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::fake_site::*;

    #[test]
    fn the_way_in_is_read_from_controls_and_prose() {
        homepages(
            CHECK.id,
            &[
                ("<button>In den Warenkorb</button>", "self-serve-signup"),
                ("<a href=https://buy.stripe.com/x>Get it</a>", "self-serve-signup"),
                ("<a href=https://id.other.example/signup>Get started</a> or contact sales", "self-serve-signup"),
                ("<button>新規登録</button>", "self-serve-signup"),
                ("Create an account to get a key.", "self-serve-signup"),
                ("<h3>Our newsletter</h3><form><input><button>Sign up</button></form>", "no-way-in-found"),
                ("<a href=/n>Sign up for our newsletter</a>", "no-way-in-found"),
                ("<a href=/signup>Sign up</a> for our newsletter", "no-way-in-found"),
                ("<a href=//id.other.example/signup>Sign up</a> <a href=/n>Newsletter</a>", "self-serve-signup"),
                ("<form action=/subscribe><input type=email><button>Sign up</button></form>", "no-way-in-found"),
                ("<form><input><button>Sign up</button></form><p>Our newsletter comes monthly.", "no-way-in-found"),
                ("<form action=/users><input type=email><button>Sign up</button></form>", "self-serve-signup"),
                ("<form action=/cart/add><button>Add</button></form>", "self-serve-signup"),
                ("<button data-test=addToBasket>Do košíka</button>", "self-serve-signup"),
                ("<div class=add_to_cart>Pirkt</div>", "self-serve-signup"),
                ("<a href=/fi/cart/ title=Ostoskori></a>", "self-serve-signup"),
                ("<a href=# data-kind=signup>Get started</a>", "self-serve-signup"),
                ("<a href=/guides/picnic-basket>Packing a picnic basket</a>", "no-way-in-found"),
                ("<button>Start 14-day free trial</button>", "self-serve-signup"),
                ("<button>Register your teapot</button>", "no-way-in-found"),
                ("<a href=/blog/checkout-design>Notes</a>", "no-way-in-found"),
                ("<a href=/request-demo>See it work</a>", "sales-gated"),
                ("<a href=/waitlist>Sign up</a>", "no-way-in-found"),
                ("You cannot create an account yourself. Talk to sales.", "sales-gated"),
                ("<a href=/contact-sales>Get started</a> <a href=/d>Angebot anfordern</a>", "sales-gated"),
            ],
        );
    }

    #[test]
    fn a_signup_link_counts_whatever_a_plain_client_gets_there() {
        // An app on a static host answers 404 and then draws its form, so only a shopper can tell that a link is dead.
        let linked = shop("<a href=https://app.kiln.example/signup>Sign up</a> <a href=/s>Contact sales</a>");
        for answer in [status(404), status(403), status(503), titled("Welcome", "")] {
            linked.clone().on("https://app.kiln.example/signup", answer).finds(CHECK.id, "self-serve-signup");
        }
    }
}
