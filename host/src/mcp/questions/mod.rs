//! Puts a call's questions to the client, and runs the call again with the answers.
//!
//! Before 2026-07-28 the request stays open while the server asks. From then on it ends with the
//! questions and a sealed state, and the client makes it again. Either way the call has ended, and
//! holds nothing.

mod messages;
mod state;

pub use state::States;

use super::error::{Error, typed};
use super::handler::Handler;
use super::http::Slot;
use super::relay::{self, Context, is_stateless};
use crate::catalog::Item;
use crate::dispatch::{self, Caller};
use crate::sandbox::{Answers, Question, Questions};
use messages::Abilities;
use rmcp::model::{InputRequests, InputRequiredResult, InputResponses};
use rmcp::service::PeerRequestOptions;
use serde_json::{Map, Value, json};
use state::State;
use std::{sync::Weak, time::Duration};

/// How long a person has to answer.
pub const ANSWER_TIMEOUT: Duration = Duration::from_secs(10 * 60);
/// The SDKs' clients give up after ten, and the roots may take one.
const MAX_ROUNDS: u32 = 8;

/// A request that may end with questions.
pub struct Request<'a> {
    pub method: &'static str,
    /// Of the tool or prompt, or the resource's URI.
    pub name: &'a str,
    pub item: Option<&'a Item>,
    pub arguments: Map<String, Value>,
    /// What a client of 2026-07-28 brings back.
    pub responses: Option<InputResponses>,
    pub state: Option<String>,
}

impl Handler {
    pub async fn converse<F>(
        &self,
        mut request: Request<'_>,
        context: &Context,
        attempt: impl Fn(Map<String, Value>, Caller) -> F,
    ) -> Result<Value, Error>
    where
        F: Future<Output = Result<Value, dispatch::Error>>,
    {
        let mut relay = self.relay(context);
        let has_questions = |item: &Item| item.grant.may_ask || item.grant.may_sample;
        let mut responses = request.responses.take().unwrap_or_default();
        // Most calls can never ask, and are spared a copy of their arguments.
        if !self.server.catalog.config.confirm && !request.item.is_some_and(has_questions) {
            let roots = self.roots_for(request.item, context, &mut responses).await?;
            let caller = Caller { roots, ..Caller::default() };
            return relay.run(caller, |caller| attempt(request.arguments, caller)).await;
        }

        let mut state = self.resume(&request, &mut responses, context)?;
        if state.roots.is_none() {
            let roots = self.roots_for(request.item, context, &mut responses).await?;
            state.roots = roots.map(|roots| roots.to_vec());
        }
        if is_stateless(context) {
            messages::read_responses(responses, &state.confirmations, &mut state.answers)?;
        }
        let abilities = Abilities::of(context);
        loop {
            let caller = Caller {
                roots: state.roots.as_deref().map(Into::into),
                can_ask: abilities.forms,
                can_sample: abilities.sampling,
                answers: state.answers.clone(),
                ..Caller::default()
            };
            let outcome = relay.run(caller, |caller| attempt(request.arguments.clone(), caller));
            let mut questions = match outcome.await {
                Err(Error::Asks(questions)) => questions,
                result => return result,
            };
            state.round += 1;
            if state.round > MAX_ROUNDS {
                let reason =
                    format!("The call was stopped after {MAX_ROUNDS} rounds of questions.");
                return Err(Error::refused(reason));
            }
            abilities.screen(&mut questions, &mut state.answers, context)?;
            if is_stateless(context) && !questions.is_empty() {
                return Err(self.suspend(&request, state, &questions, context)?);
            }
            self.ask_each(questions, &mut state.answers, context).await?;
            // The client may have narrowed its roots while the person thought.
            if !is_stateless(context) {
                let roots =
                    self.roots_for(request.item, context, &mut InputResponses::new()).await?;
                state.roots = roots.map(|roots| roots.to_vec());
            }
        }
    }

    fn resume(
        &self,
        request: &Request,
        responses: &mut InputResponses,
        context: &Context,
    ) -> Result<State, Error> {
        let Some(sealed) = request.state.as_ref().filter(|_| is_stateless(context)) else {
            return Ok(State::default());
        };
        let token = relay::from_http(context);
        let state = self.server.states.redeem(sealed, &subject(request, context), token)?;
        // Answers that came too late are dropped, and the questions are put again.
        Ok(state.unwrap_or_else(|| {
            responses.clear();
            State::default()
        }))
    }

    fn suspend(
        &self,
        request: &Request,
        mut state: State,
        questions: &Questions,
        context: &Context,
    ) -> Result<Error, Error> {
        let mut requests = InputRequests::new();
        state.confirmations.clear();
        for (key, question) in questions {
            if matches!(question, Question::Confirm { .. }) {
                state.confirmations.push(key.clone());
            }
            requests.insert(messages::client_key(key).into(), messages::request(question)?);
        }
        let token = relay::from_http(context);
        let sealed = self.server.states.seal(state, &subject(request, context), token)?;
        Ok(Error::InputRequired(InputRequiredResult::new(Some(requests), Some(sealed)).into()))
    }

    async fn ask_each(
        &self,
        questions: Questions,
        answers: &mut Answers,
        context: &Context,
    ) -> Result<(), Error> {
        for (key, question) in questions {
            let answer = match (self.ask(&question, context).await?, question) {
                // Whatever is not a yes is a no, which the next run puts in the audit log.
                (response, Question::Confirm { .. }) => {
                    response.is_ok_and(|response| messages::is_approval(&response)).into()
                }
                (Ok(response), _) => messages::answer(response)?,
                (Err(reason), _) => {
                    return Err(Error::refused(format!("The client gave no answer: {reason}")));
                }
            };
            answers.insert(key, answer);
        }
        Ok(())
    }

    /// The client's response, or why it gave none.
    async fn ask(
        &self,
        question: &Question,
        context: &Context,
    ) -> Result<Result<Value, String>, Error> {
        // The answer comes on another connection, which must not have to wait for this one.
        if let Some(slot) = relay::from_http(context).and_then(Weak::<Slot>::upgrade) {
            slot.become_listener();
        }
        let request = messages::request(question)?;
        let request = typed(json!(request))?;
        let sent = context.peer.send_cancellable_request(request, PeerRequestOptions::no_options());
        let mut sent = sent.await.map_err(|_| Error::cancelled())?;
        let outcome = tokio::select! {
            response = &mut sent.rx => {
                let response = response.map_err(|_| Error::cancelled())?;
                return Ok(response.map(|result| json!(result)).map_err(|error| error.to_string()));
            }
            () = tokio::time::sleep(ANSWER_TIMEOUT) => {
                Ok(Err(format!("none came within {}", humantime::format_duration(ANSWER_TIMEOUT))))
            }
            () = context.ct.cancelled() => Err(Error::cancelled()),
            () = self.server.closing.cancelled() => Err(Error::cancelled()),
        };
        // So that the client takes the form off the screen.
        tokio::spawn(sent.cancel(None));
        outcome
    }
}

/// What a state is good for: this request, from this client.
fn subject(request: &Request, context: &Context) -> Vec<u8> {
    let client = relay::client_name(context);
    let mut subject = json!([request.method, request.name, request.arguments, client.as_deref()]);
    // A client may write the same arguments in another order.
    subject.sort_all_objects();
    subject.to_string().into()
}
