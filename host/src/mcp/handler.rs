//! One client's requests.

use super::Server;
use super::changes::Subscriptions;
use super::error::{Error, typed};
use super::questions::Request;
use super::relay::{self, Context};
use super::roots::Roots;
use crate::catalog::{Item, Offer};
use crate::dispatch::Caller;
use parking_lot::Mutex;
use rmcp::model::*;
use rmcp::service::{NotificationContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use std::sync::Arc;
use tokio_util::sync::DropGuard;

pub struct Handler {
    pub server: Server,
    pub roots: Arc<Roots>,
    /// From `logging/setLevel`.
    pub log_level: Mutex<Option<LoggingLevel>>,
    pub subscriptions: Subscriptions,
    _ends_subscriptions: DropGuard,
}

impl Handler {
    pub fn new(server: Server) -> Self {
        let ended = server.closing.child_token();
        Self {
            subscriptions: Subscriptions::new(ended.clone()),
            _ends_subscriptions: ended.drop_guard(),
            roots: Arc::default(),
            log_level: Mutex::default(),
            server,
        }
    }

    /// Waits for the plugins to load.
    pub async fn offer(&self, context: &Context) -> Result<Arc<Offer>, Error> {
        match self.server.catalog.loaded_offer() {
            Some(offer) => Ok(offer),
            None => context
                .ct
                .run_until_cancelled(self.server.catalog.offer())
                .await
                .ok_or_else(Error::cancelled),
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let changes = self.server.catalog.config.watch;
        // The plugins may still be compiling, so whatever they could offer is declared.
        let capabilities = typed(json!({
            "tools": { "listChanged": changes },
            "prompts": { "listChanged": changes },
            "resources": { "listChanged": changes, "subscribe": true },
            "completions": {},
            "logging": {},
        }));
        ServerConfig::new(capabilities.unwrap_or_default())
            .with_server_info(Implementation::new("enclos", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.server.catalog.instructions())
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        typed(self.server.catalog.loaded_offer()?.tool(name)?.listing()).ok()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let offer = self.offer(&context).await?;
        let tools = offer.tools.iter().map(|tool| typed(tool.listing()));
        Ok(ListToolsResult::with_all_items(tools.collect::<Result<_, _>>()?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        // Boxed, or each layer above would copy all its kilobytes.
        let result = self.guard(Box::pin(async {
            let offer = self.offer(&context).await?;
            let name = &*request.name;
            let call = Request {
                method: "tools/call",
                name,
                item: offer.tool(name).map(|tool| &tool.item),
                arguments: request.arguments.unwrap_or_default(),
                responses: request.input_responses,
                state: request.request_state,
            };
            let attempt = |arguments, caller| {
                self.server.dispatcher.call_tool(&offer, name, arguments, caller)
            };
            let mut result: CallToolResult = typed(self.converse(call, &context, attempt).await?)?;
            result.is_error = Some(false);
            result.content.iter_mut().for_each(|block| relay::fit_to_version(block, &context));
            Ok(result)
        }));
        match result.await {
            Ok(result) => Ok(result.into()),
            Err(Error::InputRequired(question)) => Ok((*question).into()),
            Err(Error::Call(error)) => {
                Ok(CallToolResult::error(vec![ContentBlock::text(error.message)]).into())
            }
            Err(other) => Err(other.into()),
        }
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(self
            .guard(self.resource_page(request.and_then(|request| request.cursor), &context))
            .await?)
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let offer = self.offer(&context).await?;
        let templates = offer.resources.iter().filter(|resource| resource.address.is_template());
        let templates = templates.map(|template| typed(template.item.definition.clone()));
        Ok(ListResourceTemplatesResult::with_all_items(templates.collect::<Result<_, _>>()?))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let read =
            self.read(&request.uri, request.input_responses, request.request_state, &context);
        match self.guard(read).await {
            Ok(result) => Ok(result.into()),
            Err(Error::InputRequired(question)) => Ok((*question).into()),
            Err(other) => Err(other.about_resource(&request.uri)),
        }
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        let offer = self.offer(&context).await?;
        let prompts = offer.prompts.iter().map(|prompt| typed(prompt.item.definition.clone()));
        Ok(ListPromptsResult::with_all_items(prompts.collect::<Result<_, _>>()?))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let result = self.guard(async {
            let offer = self.offer(&context).await?;
            let name = &*request.name;
            let get = Request {
                method: "prompts/get",
                name,
                item: offer.prompt(name).map(|prompt| &prompt.item),
                arguments: request.arguments.unwrap_or_default(),
                responses: request.input_responses,
                state: request.request_state,
            };
            let attempt = |arguments, caller| {
                self.server.dispatcher.get_prompt(&offer, name, arguments, caller)
            };
            let mut result: GetPromptResult = typed(self.converse(get, &context, attempt).await?)?;
            result
                .messages
                .iter_mut()
                .for_each(|message| relay::fit_to_version(&mut message.content, &context));
            Ok(result)
        });
        match result.await {
            Ok(result) => Ok(result.into()),
            Err(Error::InputRequired(question)) => Ok((*question).into()),
            Err(other) => Err(other.into()),
        }
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: Context,
    ) -> Result<CompleteResult, ErrorData> {
        let result = self.guard(async {
            let offer = self.offer(&context).await?;
            let (item, is_prompt): (Option<&Item>, _) = match &request.r#ref {
                Reference::Prompt(prompt) => {
                    (offer.prompt(&prompt.name).map(|prompt| &prompt.item), true)
                }
                Reference::Resource(template) => {
                    let found = offer
                        .resources
                        .iter()
                        .find(|resource| resource.address.text == template.uri);
                    (found.map(|resource| &resource.item), false)
                }
                _ => (None, false),
            };
            let item =
                item.ok_or_else(|| Error::Unknown("No such prompt or resource template.".into()))?;
            let roots = self.roots_without_asking_back(item, &context).await?;
            let ArgumentInfo { name, value, .. } = request.argument;
            let complete =
                |caller| self.server.dispatcher.complete(item, is_prompt, name, value, caller);
            typed(self.relay(&context).run(Caller { roots, ..Caller::default() }, complete).await?)
        });
        Ok(result.await?)
    }

    async fn set_level(&self, request: SetLevelRequestParams, _: Context) -> Result<(), ErrorData> {
        *self.log_level.lock() = Some(request.level);
        Ok(())
    }

    async fn subscribe(
        &self,
        request: SubscribeRequestParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        let subscribed = self.guard(self.subscribe_by_request(&request.uri, &context)).await;
        subscribed.map_err(|error| error.about_resource(&request.uri))
    }

    async fn unsubscribe(
        &self,
        request: UnsubscribeRequestParams,
        _: Context,
    ) -> Result<(), ErrorData> {
        self.subscriptions.remove(&request.uri);
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(Subscriptions::bounded(requested.clone()))
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        self.serve_listener(&subscription).await;
        Ok(())
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.announce_reloads(context.peer);
    }
}
