//! Generated pages. Nothing in the product knows of them.

use crate::support::{Reply, Site, page, shop};

/// A shop whose every page differs from every other shop's, so that nothing is stored only once.
pub fn distinct_shop(number: usize) -> Site {
    let base = shop();
    Site::default().answering("*", move |request| {
        let reply = base.answer(request);
        match reply.body.starts_with(b"<!doctype") {
            true => {
                Reply { body: format!("{}{}", String::from_utf8_lossy(&reply.body), cards(number, 30)).into(), ..reply }
            }
            false => reply,
        }
    })
}

pub fn cards(first: usize, count: usize) -> String {
    let card = |n: usize| {
        format!(
            "<li class=\"card card--grid\" data-sku=\"{n:08}\"><a href=\"/item/{n}\">\
             <img src=\"/img/{}.bmp\" alt=\"\" width=160 height=160>\
             <h3>Braided line {n}</h3></a><p>Eight-plait, {} mm, spliced at both ends.</p>\
             <b>${}.50</b> <button>Add to basket</button></li>\n",
            n % 24,
            n % 20 + 4,
            n % 90 + 5,
        )
    };
    format!("<ul>{}</ul>", (first..first + count).map(card).collect::<String>())
}

/// A catalogue of about 210 KB with a stylesheet, a script that fetches a price, and 24 pictures.
pub fn storefront() -> Site {
    let data = format!(
        "<script type=\"application/json\">[{}0]</script>",
        "{\"variant\": 1234567, \"stock\": 12},".repeat(4300)
    );
    let body = format!(
        "<link rel=stylesheet href=/site.css><h1>Chandlery</h1>{}{data}<script src=/site.js></script>",
        cards(0, 240)
    );
    let css = "ul { display: grid; grid-template-columns: repeat(4, 1fr) } \
        .card { border: 1px solid #ccc; border-radius: 6px }";
    let script = "fetch('/offer').then(r => r.text()).then(text => document.querySelector('h1').after(text))";
    let header = [
        &b"BM"[..],
        &[76_854u32, 0, 54, 40, 160, 160, 0x0018_0001, 0, 76_800, 0, 0, 0, 0].map(u32::to_le_bytes).concat(),
    ]
    .concat();
    Site::default()
        .with("/", page(&body))
        .with("/site.css", Reply::new("text/css", css))
        .with("/site.js", Reply::new("text/javascript", script))
        .with("/offer", Reply::text("Today only $1.99"))
        .with("*", Reply::new("image/bmp", [header, vec![0x80; 76_800]].concat()))
}

/// Makes a page of about this many bytes.
pub type Shape = fn(usize) -> String;

pub const HEAVY: [(&str, Shape); 3] = [
    ("catalogue", |bytes| cards(0, bytes / 255)),
    ("nesting", |bytes| format!("{}Deep", "<div><span>".repeat(bytes / 11))),
    ("links", |bytes| {
        (0..bytes / 80)
            .map(|n| format!("<p><a href=\"/catalogue/section/{n:07}\">Entry {n:07} of the index list</a></p>\n"))
            .collect()
    }),
];
