CREATE TABLE parts_inventory (
  part_id int PRIMARY KEY,
  name varchar(20) NOT NULL,
  on_hand int NOT NULL CHECK (on_hand >= 0)
);
INSERT INTO parts_inventory VALUES (1, 'brake pad', 20), (2, 'brake disc', 15), (3, 'caliper', 8);
CREATE TABLE accounts (id int PRIMARY KEY, balance decimal(10, 2) NOT NULL);
INSERT INTO accounts VALUES (1, 100.00), (2, 100.00);
