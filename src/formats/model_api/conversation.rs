//! A conversation, in no API's format. Turns are only ever added, so that providers can cache the prefix.

use serde_json::Value;

use super::Reply;
use crate::record::Tokens;

/// Messages up to this many bytes are not shortened.
const KEPT_WHOLE: usize = 1500;
/// Servers that drop messages keep at least this many tokens.
const SMALLEST_CONTEXT: u64 = 2000;

/// All that a model is sent.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    /// The standing instructions, which may be empty.
    pub system: String,
    pub tools: Vec<Tool>,
    pub turns: Vec<Turn>,
}

/// A tool, as a model is told of it.
#[derive(Clone, Debug)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema.
    pub parameters: Value,
}

/// What one side said.
#[derive(Clone, Debug)]
pub enum Turn {
    /// The results of the last reply's calls, by id, and then any words of the harness.
    User { results: Vec<(String, String)>, text: Option<String> },
    /// A reply.
    Model(Reply),
}

/// A turn as it is sent. The two sides alternate, as strict servers require.
pub(super) enum Message<'a> {
    User { results: Vec<&'a (String, String)>, text: Option<String> },
    Model(&'a Reply),
}

impl Conversation {
    /// One question, with no tools.
    pub fn question(text: String) -> Self {
        Self { turns: vec![Turn::User { results: Vec::new(), text: Some(text) }], ..Self::default() }
    }

    /// All that the harness has said, one message at a time.
    pub fn user_texts(&self) -> impl Iterator<Item = &String> {
        self.turns.iter().flat_map(Turn::user_texts)
    }

    /// The model's replies so far.
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = &Reply> {
        self.turns.iter().filter_map(|turn| match turn {
            Turn::Model(reply) => Some(reply),
            Turn::User { .. } => None,
        })
    }

    /// Halves the longer messages, for a model whose context has overflowed.
    pub fn shorten(&mut self) {
        for turn in &mut self.turns {
            match turn {
                Turn::Model(reply) => reply.prompt_was_edited = true,
                Turn::User { results, text } => {
                    let messages = results.iter_mut().map(|(_, result)| result).chain(text);
                    messages.filter(|message| message.len() > KEPT_WHOLE).for_each(halve);
                }
            }
        }
    }

    /// Whether a server that says it read `tokens` cannot have read all of this conversation.
    ///
    /// A word is at least one token. So a count is too low if it is under the number of words, or
    /// if it has not grown with the words that were added since the last reply.
    pub fn was_truncated(&self, tokens: Tokens) -> bool {
        let read = tokens.prompt();
        let least_in_all = least_tokens(self.user_texts().chain([&self.system]));
        if (SMALLEST_CONTEXT..least_in_all).contains(&read) {
            return true;
        }
        let Some(last) = self.replies().next_back().filter(|last| !last.prompt_was_edited) else { return false };
        // A server that gives no count, or always the same one, is not counting.
        if read == 0 || read == last.tokens.prompt() {
            return false;
        }
        // Some chat templates leave out the reasoning of earlier replies.
        let droppable = self.replies().rev().skip(1).map(|reply| reply.tokens.output).fold(0, u64::saturating_add);
        let new_turns = self.turns.iter().rev().take_while(|turn| matches!(turn, Turn::User { .. }));
        let added = least_tokens(new_turns.flat_map(Turn::user_texts));
        let expected = last.tokens.prompt().saturating_sub(droppable).saturating_add(added);
        // A router may send each call to a host that counts a little differently.
        read < expected - expected / 10
    }

    pub(super) fn system(&self) -> Option<&str> {
        Some(self.system.as_str()).filter(|system| !system.is_empty())
    }

    /// A question with at most a tool to answer through is not sent again, so caching it would only cost more.
    pub(super) fn is_worth_caching(&self) -> bool {
        self.tools.len() > 1
    }

    /// Leaves out replies with nothing to send back, and joins the harness's turns that then meet.
    pub(super) fn messages(&self) -> Vec<Message<'_>> {
        let mut messages = Vec::new();
        for turn in &self.turns {
            match (turn, messages.last_mut()) {
                (Turn::Model(reply), _) if reply.echo.is_empty() => {}
                (Turn::Model(reply), _) => messages.push(Message::Model(reply)),
                (Turn::User { results, text }, Some(Message::User { results: all_results, text: all_text })) => {
                    all_results.extend(results);
                    *all_text = all_text.take().into_iter().chain(text.clone()).reduce(|a, b| format!("{a}\n\n{b}"));
                }
                (Turn::User { results, text }, _) => {
                    messages.push(Message::User { results: results.iter().collect(), text: text.clone() });
                }
            }
        }
        messages
    }
}

impl Turn {
    fn user_texts(&self) -> Vec<&String> {
        match self {
            Self::User { results, text } => results.iter().map(|(_, result)| result).chain(text).collect(),
            Self::Model(_) => Vec::new(),
        }
    }
}

/// The last line is kept, because it closes the mark around web content.
fn halve(message: &mut String) {
    let middle = message.floor_char_boundary(message.len() / 2);
    let last_line = message.rfind('\n').unwrap_or(message.len());
    message.replace_range(middle.min(last_line)..last_line, " […]");
}

/// Three quarters of the words, which is fewer tokens than any tokenizer makes of them.
fn least_tokens<'a>(texts: impl Iterator<Item = &'a String>) -> u64 {
    texts.map(|text| text.split_whitespace().count() as u64).sum::<u64>() * 3 / 4
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(input: u64) -> Tokens {
        Tokens { input, ..Tokens::default() }
    }

    fn after_one_step(first_count: u64, words_added: usize) -> Conversation {
        let mut conversation = Conversation::question("word ".repeat(1000));
        conversation.turns.push(Turn::Model(Reply { tokens: read(first_count), ..Reply::default() }));
        conversation.turns.push(Turn::User { results: vec![("a".into(), "word ".repeat(words_added))], text: None });
        conversation
    }

    #[test]
    fn a_count_that_does_not_grow_with_the_conversation_shows_truncation() {
        assert!(after_one_step(3000, 1200).was_truncated(read(3100)));
        assert!(after_one_step(4000, 100).was_truncated(read(2700)));
        assert!(Conversation::question("word ".repeat(9000)).was_truncated(read(4096)));
    }

    #[test]
    fn honest_absent_and_constant_counts_do_not() {
        assert!(!after_one_step(3000, 1200).was_truncated(read(4300)));
        assert!(!after_one_step(3000, 1200).was_truncated(read(0)));
        assert!(!after_one_step(900, 5000).was_truncated(read(900)));
    }

    #[test]
    fn our_own_shortening_is_not_truncation() {
        let mut conversation = after_one_step(3000, 1200);
        conversation.shorten();
        assert!(!conversation.was_truncated(read(2100)));
    }
}
