import { homeOf, type Surroundings } from "../../settings/places.ts";
import type { RemoteSettings } from "../../settings/sources.ts";
import { CommandRemote } from "../command/remote.ts";
import { NotionRemote } from "../notion/remote.ts";
import { RemoteSource } from "./source.ts";

export function openRemoteSource(
  settings: RemoteSettings,
  surroundings: Surroundings,
  signal: AbortSignal,
): RemoteSource {
  const remote = settings.command?.length
    ? new CommandRemote(settings, surroundings, signal)
    : new NotionRemote(settings, surroundings.env, signal);
  return new RemoteSource(settings, remote, homeOf(surroundings), signal);
}
