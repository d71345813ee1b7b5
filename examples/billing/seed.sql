CREATE TABLE invoices (
  number         INTEGER PRIMARY KEY,
  id             TEXT NOT NULL UNIQUE,
  customer       TEXT NOT NULL,
  customer_email TEXT NOT NULL,
  total          INTEGER NOT NULL CHECK (total >= 0),
  status         TEXT NOT NULL CHECK (status IN ('open', 'paid', 'voided')),
  issued_on      DATE NOT NULL,
  paid_on        DATE,
  notes          TEXT,
  webhook_secret TEXT NOT NULL
);

-- 120 invoices of 12 made-up companies. Even numbers are paid, 15, 45, 75 and 105 are voided.
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 120)
INSERT INTO invoices
SELECT n,
       'INV-' || n,
       'Sample Company ' || char(65 + n % 12),
       'accounts@company-' || char(97 + n % 12) || '.example',
       1250 + n * 7919 % 400 * 125,
       CASE WHEN n % 2 = 0 THEN 'paid' WHEN n % 15 = 0 THEN 'voided' ELSE 'open' END,
       date('2026-01-01', (2 * n) || ' days'),
       CASE WHEN n % 2 = 0 THEN date('2026-01-15', (2 * n) || ' days') END,
       CASE WHEN n % 7 = 0 THEN 'The customer asked for a copy by post.' END,
       'whsec_' || lower(hex(randomblob(12)))
FROM numbers;

-- The notes of INV-13 are longer than one answer, to show a cut and read_more.
WITH RECURSIVE days(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM days WHERE n < 400)
UPDATE invoices
SET notes = (SELECT group_concat('Delivery ' || n || ': one pallet arrived and was signed for.', char(10)) FROM days)
WHERE id = 'INV-13';
