import { homeOf, type Invocation } from "../../settings/places.ts";
import type { RemoteSettings } from "../../settings/sources.ts";
import { CommandRemote } from "../command/remote.ts";
import { NotionRemote } from "../notion/remote.ts";
import { RemoteSource } from "./source.ts";

export function openRemoteSource(settings: RemoteSettings, invocation: Invocation, signal: AbortSignal): RemoteSource {
  const remote = settings.command?.length
    ? new CommandRemote(settings, invocation, signal)
    : new NotionRemote(settings, invocation.env, signal);
  return new RemoteSource(settings, remote, homeOf(invocation), signal);
}
