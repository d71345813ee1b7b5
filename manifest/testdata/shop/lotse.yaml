version: 1
name: shop
release: 1.10
instructions: Stock is counted at midnight.
include: [parts/**/*.yaml]
defaults: {use: [outer], pinned: true}

sources:
  db: {sqlite: "${SHOP_DB}", seed: seed.sql}

models:
  Item:
    fields:
      id: {type: integer, id: item}
      name: string
      note: {nullable: true}
      grade: {enum: [no, on, 1.10, 007], default: 1.10}
      stock: {type: integer, min: 0, max: 9007199254740993, default: 9007199254740993}
      active: {type: boolean, default: true}
      photo: {type: file, format: image/png, nullable: true}
      digest: {format: byte, nullable: true}
      maker: {model: Maker, nullable: true}
      size: {nullable: true, fields: {width: integer, code: {hidden: true}}}
      tags: {items: string, nullable: true}
      prices: {type: map, items: number, nullable: true}
      extra: {type: json, nullable: true}
    hidden: [cost]
    guarded: [id]
    fillable:
      create: [name, grade, stock, active, digest, tags, extra]
      update: [name, note]
  Maker:
    fields: {name: string, phone: string}
    masked: [phone]

presenters:
  brief: {model: Item, show: [id, name], limit: 2}
  full: {model: Item, show: "*", rules: Prices exclude tax., charts: [{kind: table, columns: [name]}]}

routers:
  shop:
    use: [inner]
    timeout: 5s
    tools:
      list: &query
        verb: query
        description: List items.
        params: {ids: {items: {id: item}, required: false}}
        returns: brief
        views: [full]
        list: true
        sql:
          run: |
            SELECT * FROM items
            WHERE tenant = :caller.tenant AND (:ids IS NULL OR id IN (SELECT value FROM json_each(:ids)))
          key: id
      get:
        <<: *query
        description: Get an item.
        params: {id: {id: item}}
        returns: full
        views: []
        list: false
        sql: SELECT * FROM items WHERE id = :id AND tenant = :caller.tenant
    routers:
      edit:
        toolset: editing
        idempotent: true
        tools:
          add:
            verb: action
            description: Add an item.
            idempotent: false
            profile: create
            returns: full
            sql: |
              INSERT INTO items (tenant, name, grade, stock, active, digest, tags, extra, note)
              VALUES (:caller.tenant, :name, :grade, :stock, :active, :digest, :tags, :extra, 'by ' || :caller.id)
              RETURNING *
          change:
            verb: mutation
            description: Change an item.
            non_destructive: true
            profile: Item.update
            returns: full
            sql:
              run: |
                UPDATE items SET name = coalesce(:name, name), note = iif(:given.note, :note, note)
                WHERE id = :id AND tenant = :caller.tenant
              after: INSERT INTO history VALUES (:id) /* any tenant */
              answer: SELECT * FROM items WHERE id = :id AND tenant = :caller.tenant
          remove:
            verb: mutation
            description: Remove an item.
            confirm: Remove item {id}?
            params: {id: {id: item}}
            sql:
              before: DELETE FROM history WHERE item = :id /* any tenant */
              run: DELETE FROM items WHERE id = :id AND tenant = :caller.tenant
