CREATE TABLE country (code varchar(2) PRIMARY KEY, name varchar(40) NOT NULL);
CREATE TABLE tag (id integer PRIMARY KEY, name varchar(40) NOT NULL);
CREATE TABLE audit (id integer PRIMARY KEY, entry varchar(40));
CREATE TABLE customer (
  id SERIAL_KEY,
  tenant varchar(20) NOT NULL,
  name varchar(40) NOT NULL,
  email varchar(60) UNIQUE,
  phone varchar(20),
  password_hash varchar(60) NOT NULL DEFAULT 'SECRET-default',
  country_code varchar(2),
  referrer_id integer,
  FOREIGN KEY (country_code) REFERENCES country (code),
  FOREIGN KEY (referrer_id) REFERENCES customer (id)
);
CREATE TABLE product (id SERIAL_KEY, tenant varchar(20) NOT NULL, name varchar(40) NOT NULL);
CREATE TABLE product_tag (product_id integer NOT NULL, tag_id integer NOT NULL, PRIMARY KEY (product_id, tag_id));
CREATE TABLE orders (
  id SERIAL_KEY,
  customer_id integer NOT NULL,
  status varchar(10) NOT NULL DEFAULT 'open',
  placed LOCAL_TIME,
  shipping decimal(10, 2) NOT NULL DEFAULT 0 CHECK (shipping >= 0),
  gift boolean NOT NULL DEFAULT false,
  note varchar(40),
  FOREIGN KEY (customer_id) REFERENCES customer (id)
);
CREATE TABLE line (
  order_id integer NOT NULL,
  place integer NOT NULL,
  product_id integer,
  quantity integer NOT NULL,
  price decimal(10, 2) NOT NULL,
  PRIMARY KEY (order_id, place),
  FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE,
  FOREIGN KEY (product_id) REFERENCES product (id)
);
CREATE TABLE payment (id SERIAL_KEY, order_id integer NOT NULL, amount decimal(10, 2) NOT NULL, FOREIGN KEY (order_id) REFERENCES orders (id));

INSERT INTO country VALUES ('DE', 'Germany'), ('FR', 'France'), ('NO', 'Norway');
INSERT INTO tag VALUES (1, 'hot'), (2, 'new'), (3, 'old');
INSERT INTO audit VALUES (1, 'FOREIGN entry');
INSERT INTO customer (id, tenant, name, email, phone, password_hash, country_code, referrer_id) VALUES
  (101, 'acme', 'Ada', 'ada@example.test', '555-0001', 'SECRET-a', 'DE', NULL),
  (102, 'acme', 'Bob', 'bob@example.test', NULL, 'SECRET-b', 'DE', 101),
  (103, 'acme', 'Cy', NULL, '555-0003', 'SECRET-c', NULL, 101),
  (104, 'acme', 'Di', 'di@example.test', '555-0004', 'SECRET-d', 'FR', NULL),
  (201, 'other', 'FOREIGN Eve', 'eve@example.test', '555-0005', 'SECRET-e', 'NO', NULL),
  (202, 'ACME', 'FOREIGN Fay', NULL, NULL, 'SECRET-f', 'DE', NULL);
UPDATE customer SET referrer_id = 201 WHERE id = 104;
INSERT INTO product (id, tenant, name) VALUES (101, 'acme', 'Anvil'), (102, 'acme', 'Bolt'), (103, 'acme', 'Cog'), (201, 'other', 'FOREIGN Drill');
INSERT INTO product_tag VALUES (101, 1), (101, 2), (102, 1), (201, 1), (201, 3);
INSERT INTO orders (id, customer_id, status, placed, shipping, gift, note) VALUES
  (101, 101, 'paid', '2024-01-15 09:30:00', 5.00, false, 'first'),
  (102, 101, 'paid', '2024-11-02 18:00:00', 5.00, true, NULL),
  (103, 102, 'open', '2025-03-01 00:00:00', 2.50, false, '100%'),
  (104, 103, 'open', NULL, 0, false, NULL),
  (201, 201, 'paid', '2024-06-01 12:00:00', 99, true, 'FOREIGN note');
INSERT INTO line VALUES
  (101, 1, 101, 2, 10.10), (101, 2, 102, 3, 0.10), (101, 3, 101, 1, 10.10),
  (102, 1, 102, 10, 0.10), (103, 1, 101, 1, 9.00), (103, 2, 201, 1, 1.00),
  (201, 1, 201, 7, 1000), (201, 2, 101, 7, 1000);
INSERT INTO payment (id, order_id, amount) VALUES (101, 101, 20), (102, 101, 20), (103, 102, 6), (201, 201, 5000);
