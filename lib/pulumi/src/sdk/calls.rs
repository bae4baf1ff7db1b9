//! Where a generated builder hands over to the runtime.

use std::panic::Location;

use super::TypedResource;
use crate::config::ConfigError;
use crate::context::Context;
use crate::engine::ResourceInfo;
use crate::error::ReadError;
use crate::expr::{Expr, Preset, Source};
use crate::output::{Bag, Output, Read, Type};
use crate::registration::{
    Alias, Call, Declaration, FunctionInfo, InvokeOptions, Options, Use, fetched,
};
use crate::resource::ResourceOptions;
use crate::run::{Failure, Kind, Resource};

/// Registers a resource, or reads it if it has the id `existing`.
#[track_caller]
pub(crate) fn declare<R: TypedResource>(
    ctx: &Context,
    name: &str,
    existing: Option<Expr>,
    inputs: Bag<()>,
    options: impl FnOnce(ResourceOptions<R>) -> ResourceOptions<R>,
) -> R {
    let options = ResourceOptions::build(ctx, options);
    R::wrap(Read(submit(ctx, R::INFO, name, existing, inputs, options)))
}

#[track_caller]
fn submit(
    ctx: &Context,
    info: ResourceInfo,
    name: &str,
    existing: Option<Expr>,
    inputs: Bag<()>,
    mut options: Options,
) -> Resource {
    let add = |list: &mut Vec<String>, more: &[&str]| {
        let more: Vec<String> = more
            .iter()
            .filter(|one| !list.iter().any(|had| had == *one))
            .map(ToString::to_string)
            .collect();
        list.extend(more);
    };
    add(&mut options.lifecycle.secret_outputs, info.secret_outputs);
    add(
        &mut options.lifecycle.replace_on_changes,
        info.replace_on_changes,
    );
    options
        .aliases
        .extend(info.aliases.iter().map(|token| Alias::new().token(*token)));
    let (inputs, presets) = inputs.submit();
    let kind = if info.component {
        Kind::Remote
    } else {
        Kind::Custom
    };
    let declaration = Declaration {
        kind,
        package: Some(info.package),
        inputs,
        presets,
        options,
        existing,
    };
    declaration.submit(&ctx.run, Location::caller(), info.token, name)
}

#[track_caller]
pub(crate) fn invoke<T: Type>(
    ctx: &Context,
    info: FunctionInfo,
    arguments: Bag<()>,
    options: impl FnOnce(InvokeOptions) -> InvokeOptions,
) -> Output<T> {
    let call = Call::typed(&ctx.run, Location::caller(), info, arguments);
    Output::from_source(call.invoke(options(ctx.invoke_options()), Use::Output))
}

#[track_caller]
pub(crate) fn fetch<T: Type, F: FnOnce(InvokeOptions) -> InvokeOptions>(
    ctx: &Context,
    info: FunctionInfo,
    arguments: Bag<()>,
    options: F,
) -> Fetch<T> {
    let call = Call::typed(&ctx.run, Location::caller(), info, arguments);
    Box::pin(fetched(
        call.invoke(options(ctx.invoke_options()), Use::Plain),
    ))
}

#[track_caller]
#[inline]
pub(crate) fn exists(
    ctx: &Context,
    info: ResourceInfo,
    id: Expr,
    state: Bag<()>,
    options: impl FnOnce(InvokeOptions) -> InvokeOptions,
) -> Output<bool> {
    let call = Call::untyped(&ctx.run, Location::caller(), info.token.into(), state);
    Output::from_source(call.exists(Some(info.package), id, options(ctx.invoke_options())))
}

/// The future of a function's plain result.
pub type Fetch<T> = crate::task::BoxFuture<'static, Result<T, ReadError>>;

#[track_caller]
pub(crate) fn call<T: Type>(info: FunctionInfo, arguments: Bag<()>) -> Output<T> {
    let at = Location::caller();
    Output::from_source(match arguments.clone().into_expr().run() {
        Some(run) => Call::typed(&run, at, info, arguments).method(),
        None => Source::ready(
            None,
            Err(Failure::at(
                at,
                "a method is called on something that is no resource",
            )),
        ),
    })
}

/// A provider's configuration value, or its default.
pub fn config<T: Type>(
    ctx: &Context,
    namespace: &str,
    preset: &Preset,
) -> Result<Option<T>, ConfigError> {
    let config = ctx.config_for(namespace);
    match config.get(preset.key)? {
        None => default(&config, preset)?
            .map(|value| config.read(preset.key, value))
            .transpose(),
        set => Ok(set),
    }
}

/// Like [`config`], for a value that the schema marks secret.
pub fn secret_config<T: Type>(
    ctx: &Context,
    namespace: &str,
    preset: &Preset,
) -> Result<Option<Output<T>>, ConfigError> {
    let config = ctx.config_for(namespace);
    match config.get_secret(preset.key)? {
        None => Ok(default(&config, preset)?.map(|value| config.hide(value))),
        set => Ok(set),
    }
}

fn default(config: &crate::Config, preset: &Preset) -> Result<Option<crate::Value>, ConfigError> {
    preset
        .value()
        .map_err(|reason| ConfigError::invalid(config.full_key(preset.key), reason))
}
