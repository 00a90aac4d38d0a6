//! Lists and reads resources.

use super::error::{Error, typed};
use super::{handler::Handler, questions::Request, relay::Context};
use crate::dispatch::Caller;
use rmcp::model::{InputResponses, ListResourcesResult, ReadResourceResult};

impl Handler {
    pub async fn read(
        &self,
        uri: &str,
        responses: Option<InputResponses>,
        state: Option<String>,
        context: &Context,
    ) -> Result<ReadResourceResult, Error> {
        let offer = self.offer(context).await?;
        let item = offer.resource(uri).map(|(resource, _)| &resource.item);
        let arguments = Default::default();
        let read =
            Request { method: "resources/read", name: uri, item, arguments, responses, state };
        let attempt = |_, caller| self.server.dispatcher.read_resource(&offer, uri, caller);
        typed(self.converse(read, context, attempt).await?)
    }

    /// The first page starts with the fixed resources; then each listable template gives its pages.
    /// A cursor is the template's position, and after a colon the plugin's own cursor.
    pub async fn resource_page(
        &self,
        cursor: Option<String>,
        context: &Context,
    ) -> Result<ListResourcesResult, Error> {
        let offer = self.offer(context).await?;
        let listable = Vec::from_iter(offer.resources.iter().filter(|resource| resource.listable));
        let fixed = offer
            .resources
            .iter()
            .filter(|resource| cursor.is_none() && !resource.address.is_template());
        let fixed = fixed.map(|resource| typed(resource.item.definition.clone()));
        let mut page = ListResourcesResult::with_all_items(fixed.collect::<Result<_, _>>()?);

        let (position, inner) = match cursor.as_deref() {
            None if listable.is_empty() => return Ok(page),
            None => ("0", None),
            Some(cursor) => cursor
                .split_once(':')
                .map_or((cursor, None), |(position, inner)| (position, Some(inner.into()))),
        };
        let position = position.parse().ok().filter(|position: &usize| *position < listable.len());
        let position =
            position.ok_or_else(|| Error::refused("This cursor did not come from this server."))?;
        let template = listable[position];
        let roots = self.roots_without_asking_back(&template.item, context).await?;
        let list = |caller| self.server.dispatcher.page(template, inner, caller);
        let caller = Caller { roots, ..Caller::default() };
        let listed: ListResourcesResult = typed(self.relay(context).run(caller, list).await?)?;

        page.resources.extend(listed.resources);
        page.next_cursor = match listed.next_cursor {
            Some(inner) => Some(format!("{position}:{inner}")),
            None => (position + 1 < listable.len()).then(|| (position + 1).to_string()),
        };
        Ok(page)
    }
}
