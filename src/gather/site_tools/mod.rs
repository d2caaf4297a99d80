//! A client for a site's own tools, over MCP and UCP. The probes and the shopper both use it.

mod catalog;
mod connect;

pub use catalog::{read_catalog, search_arguments};
use serde_json::json;
use url::Url;

use crate::facts::tools::{ToolOutput, ToolServer};
use crate::formats::mcp_tools::SiteTool;
use crate::formats::ucp::{Effect, Operation, Profile};
use crate::policy::{Permit, ToolPermit, ToolRules, ToolTransport};
use crate::record::{Agent, Event, Failure, FailureKind, Limit, Refusal, RefusedAction, Request, Response};
use crate::web::SiteClient;

/// The connections of one job to a site's tool servers. [`close`](Self::close) must end it.
#[derive(Default)]
pub struct SiteTools {
    /// The servers that listed their tools.
    pub servers: Vec<Server>,
    /// Why the others could not be used.
    pub problems: Vec<ToolProblem>,
    own_records: Vec<String>,
    /// The carts and checkouts that are still open, each with the operation that ends it.
    open: Vec<(String, &'static Operation)>,
}

/// A server that has listed its tools.
pub struct Server {
    /// The shop's profile, if this is its UCP service.
    pub profile: Option<Profile>,
    /// What the server tells agents about itself.
    pub instructions: String,
    /// Its tools.
    pub tools: Vec<SiteTool>,
    transport: ToolTransport,
}

/// Why a server gave nothing to show.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ToolProblem {
    /// No answer came.
    #[error("The server could not be reached: {0}.")]
    Unreached(Failure),
    /// It answered, and listed no tools.
    #[error("The server answered HTTP {0} and listed no tools.")]
    NoListing(u16),
    /// The shop could not use our agent profile.
    #[error("The shop could not use the harness's agent profile ({0}). That is not the site's doing.")]
    Profile(&'static str),
    /// The arguments do not make a request.
    #[error("That call cannot be sent as it is written.")]
    Malformed,
}

impl Server {
    /// Its address.
    pub fn endpoint(&self) -> &Url {
        match &self.transport {
            ToolTransport::Mcp(session) => &session.endpoint,
            ToolTransport::Rest(endpoint) => endpoint,
        }
    }
}

impl SiteTools {
    /// Connects to each server and lists its tools.
    pub async fn connect(servers: &[ToolServer], client: &SiteClient) -> Self {
        let mut tools = Self::default();
        for server in servers {
            match connect::connect(server, client).await {
                Ok(server) => tools.servers.push(server),
                Err(problem) => tools.problems.push(problem),
            }
        }
        tools
    }

    /// The tool of this name, and its server. The first server to list a name has it.
    pub fn find(&self, name: &str) -> Option<(&SiteTool, &Server)> {
        self.servers.iter().find_map(|server| Some((server.tools.iter().find(|tool| tool.name == name)?, server)))
    }

    /// The ids of the carts, checkouts and orders that this job has made.
    pub fn own_records(&self) -> &[String] {
        &self.own_records
    }

    /// Makes a permitted call.
    pub async fn call(&mut self, permit: &ToolPermit, client: &SiteClient) -> Result<ToolOutput, ToolProblem> {
        let (_, server) = self.find(&permit.tool().name).ok_or(ToolProblem::Malformed)?;
        let output = call(permit, &server.transport, client).await?;
        if let Some(operation) = Operation::named(&permit.tool().name).filter(|_| permit.tool().is_ucp) {
            self.keep_track(operation, permit, &output);
        }
        Ok(output)
    }

    fn keep_track(&mut self, operation: &'static Operation, permit: &ToolPermit, output: &ToolOutput) {
        let record = output.value.get(operation.subject()).unwrap_or(&output.value);
        match (operation.effect, record["id"].as_str()) {
            // A checkout that still lacks details may be reported as an error, and exists all the same.
            (Effect::Create, Some(id)) => {
                self.own_records.push(id.to_owned());
                self.open.extend(operation.cancellation().map(|cancel| (id.to_owned(), cancel)));
            }
            (Effect::Cancel, _) if !output.is_error => self.open.retain(|(id, _)| permit.arguments()["id"] != *id),
            (Effect::Complete, _) if record["status"] == "completed" || record["status"] == "complete_in_progress" => {
                self.open.retain(|(id, _)| permit.arguments()["id"] != *id);
                self.own_records.extend(record["order"]["id"].as_str().map(str::to_owned));
            }
            _ => {}
        }
    }

    /// Cancels the carts and checkouts that are still open, and ends the MCP sessions.
    pub async fn close(self, client: &SiteClient) {
        let shop = self.servers.iter().find(|server| server.profile.is_some());
        for (id, cancellation) in self.open.iter().rev() {
            let tool = SiteTool { name: cancellation.name.to_owned(), is_ucp: true, ..SiteTool::default() };
            let permit =
                ToolRules { own_records: &self.own_records, ..ToolRules::READ }.permit(&tool, &json!({"id": id}));
            if let (Ok(permit), Some(shop)) = (permit, shop)
                && !call(&permit, &shop.transport, client).await.is_ok_and(|output| !output.is_error)
            {
                tracing::warn!(tool = cancellation.name, "the shop did not cancel what the session had made");
            }
        }
        for server in &self.servers {
            if let ToolTransport::Mcp(session) = &server.transport {
                connect::end(session, client).await;
            }
        }
    }
}

async fn call(permit: &ToolPermit, transport: &ToolTransport, client: &SiteClient) -> Result<ToolOutput, ToolProblem> {
    let request = permit.over(transport, client.agent_profile()).ok_or(ToolProblem::Malformed)?;
    let output = ToolOutput::read(&send(request, client).await?);
    if permit.tool().is_ucp {
        check_profile(&output, client)?;
    }
    Ok(output)
}

fn check_profile(output: &ToolOutput, client: &SiteClient) -> Result<(), ToolProblem> {
    let Some(code) = output.profile_error() else { return Ok(()) };
    client.log().record(Event::Limit(Limit::AgentProfile { cause: code.to_owned() }));
    Err(ToolProblem::Profile(code))
}

async fn send(permit: Permit, client: &SiteClient) -> Result<Response, ToolProblem> {
    let exchange = client.send(permit.agent(Agent::Asrs)).await;
    exchange.result.map_err(|failure| {
        let Request { method, url, .. } = exchange.request;
        if matches!(failure.kind, FailureKind::Offline | FailureKind::Filtered | FailureKind::Guarded) {
            client.log().record(Event::Limit(Limit::FailedLoad { url: url.clone(), cause: failure.to_string() }));
        }
        if failure.kind == FailureKind::Guarded {
            // The tools that were kept from the session may have been a way to pay.
            let action = RefusedAction::EndpointCall { method: method.to_string(), url };
            client.log().record(Event::Refused(Refusal { action, needs: None }));
        }
        ToolProblem::Unreached(failure)
    })
}

/// Sends a message that changes nothing on any server.
async fn send_reading(request: Request, client: &SiteClient) -> Result<Response, ToolProblem> {
    send(Permit::protocol_read(request).map_err(|_| ToolProblem::Malformed)?, client).await
}
