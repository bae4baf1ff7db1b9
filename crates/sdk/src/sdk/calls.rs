//! Where a generated builder hands over to the runtime.

use std::panic::Location;

use super::{Bag, Expr, FunctionInfo, Kind, Preset, ResourceInfo, Source};
use crate::error::{Failure, Place};
use crate::function::{Call, Use, fetched};
use crate::resource::{Declaration, Options};
use crate::{
    Alias, ConfigError, Context, InvokeOptions, Output, ReadError, Resource, ResourceOptions, Type,
    TypedResource,
};

#[track_caller]
pub fn register<R: TypedResource>(
    ctx: &Context,
    name: &str,
    inputs: Bag<()>,
    options: impl FnOnce(ResourceOptions<R>) -> ResourceOptions<R>,
) -> R {
    let declaration = declare(
        R::INFO,
        R::KIND,
        inputs,
        ResourceOptions::build(ctx, options),
        None,
    );
    R::wrap(submit(ctx, Location::caller(), R::INFO, name, declaration))
}

#[track_caller]
pub fn get<R: TypedResource>(
    ctx: &Context,
    name: &str,
    id: Expr,
    state: Bag<()>,
    options: impl FnOnce(ResourceOptions<R>) -> ResourceOptions<R>,
) -> R {
    let declaration = declare(
        R::INFO,
        R::KIND,
        state,
        ResourceOptions::build(ctx, options),
        Some(id),
    );
    R::wrap(submit(ctx, Location::caller(), R::INFO, name, declaration))
}

fn declare(
    info: &ResourceInfo,
    kind: Kind,
    inputs: Bag<()>,
    mut options: Options,
    existing: Option<Expr>,
) -> Declaration {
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
    Declaration {
        kind,
        package: Some(info.package),
        inputs,
        presets,
        options,
        existing,
    }
}

fn submit(
    ctx: &Context,
    at: Place,
    info: &ResourceInfo,
    name: &str,
    declaration: Declaration,
) -> Resource {
    declaration.submit(&ctx.run, at, info.token, name)
}

#[track_caller]
pub fn invoke<T: Type>(
    ctx: &Context,
    info: &'static FunctionInfo,
    arguments: Bag<()>,
    options: impl FnOnce(InvokeOptions) -> InvokeOptions,
) -> Output<T> {
    let call = Call::typed(&ctx.run, Location::caller(), info, arguments);
    Output::from_source(call.invoke(options(InvokeOptions::new(ctx)), Use::Output))
}

#[track_caller]
pub fn fetch<T: Type, F: FnOnce(InvokeOptions) -> InvokeOptions>(
    ctx: &Context,
    info: &'static FunctionInfo,
    arguments: Bag<()>,
    options: F,
) -> Fetch<T> {
    let call = Call::typed(&ctx.run, Location::caller(), info, arguments);
    Box::pin(fetched(
        call.invoke(options(InvokeOptions::new(ctx)), Use::Plain),
    ))
}

#[track_caller]
pub fn exists<R: TypedResource>(
    ctx: &Context,
    id: Expr,
    state: Bag<()>,
    options: impl FnOnce(InvokeOptions) -> InvokeOptions,
) -> Output<bool> {
    let call = Call::untyped(&ctx.run, Location::caller(), R::INFO.token.into(), state);
    Output::from_source(call.exists(Some(R::INFO.package), id, options(InvokeOptions::new(ctx))))
}

/// The future of a function's plain result.
pub type Fetch<T> = crate::engine::BoxFuture<'static, Result<T, ReadError>>;

#[track_caller]
pub fn call<T: Type>(info: &'static FunctionInfo, arguments: Bag<()>) -> Output<T> {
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
