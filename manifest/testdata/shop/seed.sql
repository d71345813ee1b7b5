CREATE TABLE items (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL, name TEXT NOT NULL, note TEXT, grade TEXT, stock INTEGER, active BOOLEAN,
  photo BLOB, digest BLOB, maker TEXT, size TEXT, tags TEXT, prices TEXT, extra TEXT, cost TEXT DEFAULT 'SECRET'
);
CREATE TABLE history (item REFERENCES items);

INSERT INTO items VALUES (
  1, 'north', 'Rope', 'Coiled.', 'no', 3, 0, x'89504e47', x'00ff',
  '{"name": "Sample Works", "phone": "SECRET", "undeclared": "SECRET"}', '{"width": 12, "code": "SECRET"}',
  '["hemp"]', '{"eur": 9.5}', '{"z": 1, "a": [9007199254740993]}', 'SECRET'
);
INSERT INTO items (id, tenant, name) VALUES (2, 'north', 'Oar'), (3, 'north', 'Sail'), (4, 'south', 'Anchor');
INSERT INTO history VALUES (4);
