import type { Query } from "./session.js";

/** The first schema on the search path that has a store, or else the one for a new store. Null if none exists. */
export async function findSchema(query: Query): Promise<string | null> {
  const [{ schema }] = await query<{ schema: string | null }>(
    `SELECT coalesce(
       (SELECT path.name FROM unnest(current_schemas(false)) WITH ORDINALITY AS path (name, place)
          JOIN pg_tables ON schemaname = path.name AND tablename = 'onelane_store'
        ORDER BY path.place LIMIT 1),
       current_schema()) AS schema`,
  );
  return schema;
}

/** Makes it the session's only schema, so that no schema which appears later can change what a table's name means. */
export async function enterSchema(query: Query, schema: string): Promise<void> {
  await query("SELECT set_config('search_path', quote_ident($1), false)", [schema]);
}
