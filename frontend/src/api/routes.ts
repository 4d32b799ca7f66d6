/**
 * Type-checked routes. At run time a route is a string, such as `/sources/src_1`. Its type also holds the pattern that
 * it was made from, `/sources/{id}`, from which the compiler knows the query, the body and the reply of a call.
 */
import type { DryRunReply, Operation, Operations } from "../../../lib/client/index.ts";

export type WriteMethod = "POST" | "PUT" | "PATCH" | "DELETE";
type Method = "GET" | WriteMethod;

type Patterns<M extends Method, O = Operation> = O extends `${M} ${infer Pattern}` ? Pattern : never;

type Rest<Pattern, Start extends string> = Pattern extends `${Start}${infer End}` ? End : never;

type Ids<Pattern> = Pattern extends `${string}}${infer End}` ? [string, ...Ids<End>] : [];

/** A pattern whose ids are filled in. */
export type Path<Pattern> = string & { readonly pattern: Pattern };

/** A pattern without ids is a route as it stands. */
export type Route<M extends Method = "GET"> = Path<Patterns<M>> | Exclude<Patterns<M>, `${string}{${string}`>;

type Call<M extends Method, R> = Operations[`${M} ${(R extends { pattern: infer Pattern } ? Pattern : R) & string}` &
  Operation];

type Part<C, Name extends string> = C extends unknown ? (Name extends keyof C ? NonNullable<C[Name]> : never) : never;

export type ReplyOf<M extends Method, R> = Call<M, R>["reply"];

/** Only `Api.ask` makes dry runs. */
export type ResultOf<M extends Method, R> = Exclude<ReplyOf<M, R>, DryRunReply>;

export type BodyOf<M extends Method, R> = Part<Call<M, R>, "body">;

/** Values are text, as they come from the address bar. */
export type QueryOf<R> = { [Name in keyof Part<Call<"GET", R>, "query">]?: string };

type ItemIn<Page> = { [Name in keyof Page]: Page[Name] extends (infer Item)[] ? Item : never }[keyof Page];

export type ItemOf<R> = ItemIn<ReplyOf<"GET", R>>;

/** Fills in a pattern's ids. They are escaped, because one from the address bar could otherwise name another route. */
export function path<Pattern extends Patterns<Method>>(pattern: Pattern, ...ids: Ids<Pattern>): Path<Pattern> {
  return filled(pattern, ids) as Path<Pattern>;
}

/** For an `Api` whose base is one tenant's path. */
export function tenantPath<Pattern extends Rest<Patterns<Method>, "/tenants/{id}">>(
  pattern: Pattern,
  ...ids: Ids<Pattern>
): Path<`/tenants/{id}${Pattern}`> {
  return filled(pattern, ids) as Path<`/tenants/{id}${Pattern}`>;
}

export function below<Pattern extends string, End extends string>(
  route: Path<Pattern>,
  end: End,
): Path<`${Pattern}${End}`> {
  return (route + end) as Path<`${Pattern}${End}`>;
}

function filled(pattern: string, ids: string[]): string {
  const values = ids.values();
  return pattern.replace(/\{\w+\}/g, () => encodeURIComponent(values.next().value ?? ""));
}
