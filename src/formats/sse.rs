//! Server-sent events, as the HTML standard defines them.

/// One event of a stream.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ServerEvent {
    /// Its `event` field, which is empty for an ordinary message.
    pub name: String,
    /// Its `data` lines, joined.
    pub data: String,
}

/// The events of a stream that have data. The last may lack its blank line, as in a body that was cut short.
pub fn events(stream: &str) -> Vec<ServerEvent> {
    let mut events = Vec::new();
    let mut name = "";
    let mut data = Vec::new();
    for line in stream.lines().chain([""]) {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            "event" => name = value,
            "data" => data.push(value),
            _ if line.is_empty() => {
                events.push(ServerEvent { name: name.trim().to_owned(), data: data.join("\n") });
                name = "";
                data.clear();
            }
            _ => {}
        }
    }
    events.retain(|event| !event.data.trim().is_empty());
    events
}

/// Whether a stream's bytes so far end with a whole event.
pub fn ends_an_event(bytes: &[u8]) -> bool {
    bytes.ends_with(b"\n\n") || bytes.ends_with(b"\n\r\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_data_lines_and_skips_keep_alives() {
        let read = events(": ping\r\n\r\nid: 1\ndata:\n\nevent: endpoint\ndata: /a\n\ndata:{\ndata: }");
        let read: Vec<_> = read.iter().map(|event| (event.name.as_str(), event.data.as_str())).collect();
        assert_eq!(read, [("endpoint", "/a"), ("", "{\n}")]);
    }
}
