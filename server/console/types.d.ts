// The API's replies as the console reads them, for tsc. openapi.yaml is the reference.

/** A number, or the digits of one that a double would change. JSON.stringify() spells either. */
type Exact = number | { rawJSON: string };

interface JSON {
  rawJSON(text: string): { rawJSON: string };
  parse(text: string, reviver: (key: string, value: any, context: { source: string }) => any): any;
}

type Child = Node | string | false | null | undefined | Child[];

/** What a screen is given. `signal` fires when the operator leaves it. */
interface Visit {
  game: string;
  names: Record<string, string>;
  query: URLSearchParams;
  isAdmin: boolean;
  signal: AbortSignal;
}

interface Page<T> {
  items: T[];
  next: (() => Promise<Page<T>>) | null;
}

interface Game {
  id: string;
  name: string | null;
  deleting?: boolean;
}

interface Provider {
  name: string;
  kind: string;
  [setting: string]: any;
}

interface Player {
  id: string;
  game: string;
  username: string | null;
  display_name: string | null;
  external_id: string | null;
  guest: boolean;
  banned: boolean;
  hidden: boolean;
  name_locked: boolean;
  identities: { provider: string; subject: string; linked_at: string }[];
  created_at: string;
  last_seen: string | null;
  stored_bytes: number;
  slots: number;
  conflicts: number;
}

interface Device {
  id: string;
  device: string | null;
  created_at: string;
  last_seen: string | null;
  last_refused: { at: string; slot: string | null; code: string; detail: string } | null;
}

interface SaveFile {
  path: string;
  name?: string;
  modified_us?: number;
  size: number;
  sha256: string;
  shared?: boolean;
}

interface Summary {
  slot: string;
  version: number;
  rev: string;
  parent: string | null;
  ancestor: string | null;
  saved_at: string;
  played_at: string | null;
  ended_at?: string;
  device: string | null;
  label: string | null;
  format: number;
  build: string | null;
  playtime: Exact | null;
  progress: Exact | null;
  meta: object;
  size: number;
  pinned: boolean;
  permadeath: boolean;
  conflict: boolean;
  deleted: boolean;
  template: string | null;
}

interface Slot extends Summary {
  conflicts: number;
}

interface Version extends Summary {
  files: SaveFile[];
}

/** Where a slot or a template is: its path in the API, and the player to act as. */
interface Place {
  path: string;
  player?: string;
}

interface Stat {
  total: Exact;
  scopes: Record<string, Exact>;
}

interface Achievement {
  id: string;
  name: string | null;
  description: string | null;
  hidden: boolean;
  unlocked_at: string | null;
  progress: { value: Exact; target: Exact } | null;
}

interface Totals {
  players: number;
  slots: number;
  saves: number;
  stored_bytes: number;
  conflicts: number;
}

interface Overview extends Totals {
  as_of: string | null;
  days: (Totals & { day: string; new_saves: number })[];
  backups: { backup_age_seconds: number | null; log_age_seconds: number | null; log_shipping: "off" | "working" | "failing" };
}

interface Entry {
  rank: number;
  estimated: boolean;
  player: { id: string; display_name: string | null };
  value: Exact;
}

type Outcome = "planned" | "restored" | "moved_on" | "no_earlier_version" | "refused";

interface Rollback {
  id: number;
  build: string | null;
  since: string | null;
  until: string | null;
  state: "planning" | "planned" | "applying" | "done" | "cancelled";
  created_at: string;
  players_total: number;
  players_seen: number;
  slots: Record<Outcome, number>;
}

interface RollbackSlot {
  player_id: string;
  slot: string;
  player_name: string | null;
  bad_rev: string;
  good_rev: string | null;
  outcome: Outcome;
  detail: string | null;
}

interface Key {
  id: string;
  name: string;
  kind: "admin" | "metrics" | "server";
  created_at: string;
}

interface AuditEntry {
  at: string;
  key: string;
  key_id: string | null;
  game: string | null;
  player_id: string | null;
  player_name: string | null;
  action: string;
  summary: string;
  target: string | null;
  detail: object | null;
}
