//! What tools, resources and prompts return.

use crate::bindings::enclos::plugin::types::{Media, ResourceContents};
use crate::bindings::exports::enclos::plugin::prompts::Role;
use crate::{Error, Result, ensure};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

pub use crate::bindings::enclos::plugin::types::{Body, Content};
pub use crate::bindings::exports::enclos::plugin::prompts::Message;

impl Content {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn image(mime_type: &str, data: impl Into<Vec<u8>>) -> Self {
        Self::Image(Media { mime_type: mime_type.into(), data: data.into() })
    }

    pub fn audio(mime_type: &str, data: impl Into<Vec<u8>>) -> Self {
        Self::Audio(Media { mime_type: mime_type.into(), data: data.into() })
    }

    /// A resource's contents, sent in the reply.
    pub fn resource(uri: &str, contents: Contents) -> Self {
        Self::Embedded(contents.at(uri))
    }

    /// A pointer to a resource that the client may read later.
    pub fn link(uri: &str, name: &str) -> Self {
        Self::Json(json!({ "type": "resource_link", "uri": uri, "name": name }).to_string())
    }
}

/// A tool's whole answer.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reply {
    pub content: Vec<Content>,
    pub structured: Option<Value>,
}

/// A structured result, which also gives the tool its output schema. `T` must be a struct.
#[derive(Debug, Clone, PartialEq)]
pub struct Json<T>(pub T);

/// What a tool may return: text, [`Content`], a list of it, [`Json`], a [`Reply`], or a `Result`
/// of any of these.
pub trait IntoReply {
    fn into_reply(self) -> Result<Reply>;

    fn output_schema() -> Option<Value> {
        None
    }
}

impl IntoReply for Reply {
    fn into_reply(self) -> Result<Reply> {
        Ok(self)
    }
}

impl IntoReply for Vec<Content> {
    fn into_reply(self) -> Result<Reply> {
        Ok(Reply { content: self, structured: None })
    }
}

impl IntoReply for Content {
    fn into_reply(self) -> Result<Reply> {
        vec![self].into_reply()
    }
}

impl IntoReply for String {
    fn into_reply(self) -> Result<Reply> {
        Content::Text(self).into_reply()
    }
}

impl IntoReply for &str {
    fn into_reply(self) -> Result<Reply> {
        Content::text(self).into_reply()
    }
}

impl IntoReply for () {
    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::default())
    }
}

impl<T: Serialize + JsonSchema> IntoReply for Json<T> {
    fn into_reply(self) -> Result<Reply> {
        let value = serde_json::to_value(self.0)?;
        ensure!(value.is_object(), "a structured result must be a struct or a map");
        // Many clients show the model only the text.
        Ok(Reply { content: vec![Content::Text(value.to_string())], structured: Some(value) })
    }

    fn output_schema() -> Option<Value> {
        Some(crate::schema::output_schema_of::<T>())
    }
}

impl<T: IntoReply, E: Into<Error>> IntoReply for Result<T, E> {
    fn into_reply(self) -> Result<Reply> {
        self.map_err(Into::into)?.into_reply()
    }

    fn output_schema() -> Option<Value> {
        T::output_schema()
    }
}

/// A resource's text or bytes.
#[derive(Debug, Clone, PartialEq)]
pub struct Contents {
    pub mime_type: Option<String>,
    pub body: Body,
}

impl Contents {
    pub fn text(mime_type: &str, text: impl Into<String>) -> Self {
        Self { mime_type: Some(mime_type.into()), body: Body::Text(text.into()) }
    }

    pub fn blob(mime_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { mime_type: Some(mime_type.into()), body: Body::Blob(bytes.into()) }
    }

    pub(crate) fn at(self, uri: &str) -> ResourceContents {
        ResourceContents { uri: uri.into(), mime_type: self.mime_type, body: self.body }
    }
}

/// What a resource may return: text, bytes, [`Contents`], or a `Result` of any of these.
pub trait IntoContents {
    fn into_contents(self) -> Result<Contents>;
}

impl IntoContents for Contents {
    fn into_contents(self) -> Result<Contents> {
        Ok(self)
    }
}

impl IntoContents for String {
    fn into_contents(self) -> Result<Contents> {
        Ok(Contents { mime_type: None, body: Body::Text(self) })
    }
}

impl IntoContents for Vec<u8> {
    fn into_contents(self) -> Result<Contents> {
        Ok(Contents { mime_type: None, body: Body::Blob(self) })
    }
}

impl<T: IntoContents, E: Into<Error>> IntoContents for Result<T, E> {
    fn into_contents(self) -> Result<Contents> {
        self.map_err(Into::into)?.into_contents()
    }
}

/// One page of a template's resources.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub resources: Vec<Listed>,
    /// What the listing function gets for the next page; `None` on the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// A resource in a [`Page`].
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub uri: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
}

impl Message {
    pub fn user(content: Content) -> Self {
        Self { role: Role::User, content }
    }

    pub fn assistant(content: Content) -> Self {
        Self { role: Role::Assistant, content }
    }
}

/// What a prompt may return: the user's text, a list of [`Message`]s, or a `Result` of either.
pub trait IntoMessages {
    fn into_messages(self) -> Result<Vec<Message>>;
}

impl IntoMessages for Vec<Message> {
    fn into_messages(self) -> Result<Vec<Message>> {
        Ok(self)
    }
}

impl IntoMessages for String {
    fn into_messages(self) -> Result<Vec<Message>> {
        Ok(vec![Message::user(Content::Text(self))])
    }
}

impl<T: IntoMessages, E: Into<Error>> IntoMessages for Result<T, E> {
    fn into_messages(self) -> Result<Vec<Message>> {
        self.map_err(Into::into)?.into_messages()
    }
}
