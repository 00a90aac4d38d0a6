-- The demo shop. Every person, product and order in it is invented.
-- Dates count back from the day it is loaded, so that some orders are always recent.

create table clients (
    id integer primary key,
    nom text not null,
    email text not null unique,
    ville text not null
);

create table produits (
    id integer primary key,
    nom text not null,
    categorie text not null,
    prix real not null
);

create table commandes (
    id integer primary key,
    client_id integer not null references clients (id),
    produit_id integer not null references produits (id),
    quantite integer not null,
    total real not null,
    statut text not null
        check (statut in ('en préparation', 'expédiée', 'livrée', 'annulée', 'retournée')),
    date_commande text not null,
    date_livraison text
);

create index commandes_par_client on commandes (client_id);

insert into clients values
    (1, 'Aline Vernet', 'aline@example.com', 'Lyon'),
    (2, 'Bastien Morel', 'bastien@example.com', 'Nantes'),
    (3, 'Chloé Garrigue', 'chloe@example.com', 'Montpellier'),
    (4, 'Damien Lefèvre', 'damien@example.com', 'Lille'),
    (5, 'Élise Marchand', 'elise@example.com', 'Rennes'),
    (6, 'Farid Benali', 'farid@example.com', 'Marseille'),
    (7, 'Gaëlle Le Goff', 'gaelle@example.com', 'Brest'),
    (8, 'Hugo Perrin', 'hugo@example.com', 'Besançon'),
    (9, 'Inès Carvalho', 'ines@example.com', 'Bordeaux'),
    (10, 'Jérôme Aubry', 'jerome@example.com', 'Orléans'),
    (11, 'Khadija N''Diaye', 'khadija@example.com', 'Paris'),
    (12, 'Loïc Tessier', 'loic@example.com', 'Angers');

insert into produits values
    (1, 'Chaise en hêtre', 'mobilier', 89.00),
    (2, 'Table basse en chêne', 'mobilier', 249.00),
    (3, 'Étagère murale', 'mobilier', 59.50),
    (4, 'Lampe de bureau', 'luminaire', 49.90),
    (5, 'Suspension en rotin', 'luminaire', 75.00),
    (6, 'Plaid en laine', 'textile', 64.00),
    (7, 'Coussin en lin', 'textile', 24.50),
    (8, 'Théière en grès', 'vaisselle', 38.00),
    (9, 'Lot de six verres', 'vaisselle', 29.90),
    (10, 'Bibliothèque sur mesure', 'sur-mesure', 890.00),
    (11, 'Rideaux sur mesure', 'sur-mesure', 185.00);

with saisie (id, client_id, produit_id, quantite, statut, jours_commande, jours_livraison) as (values
    (61, 6, 3, 4, 'livrée', 78, 75),
    (62, 2, 9, 1, 'livrée', 77, 72),
    (63, 10, 1, 1, 'livrée', 75, 72),
    (64, 2, 7, 4, 'livrée', 74, 71),
    (65, 4, 2, 1, 'livrée', 73, 67),
    (66, 1, 10, 1, 'livrée', 72, 69),
    (67, 4, 11, 1, 'livrée', 70, 67),
    (68, 10, 10, 1, 'annulée', 69, null),
    (69, 7, 1, 1, 'livrée', 68, 65),
    (70, 9, 6, 1, 'livrée', 66, 60),
    (71, 3, 9, 1, 'livrée', 65, 60),
    (72, 9, 11, 1, 'livrée', 64, 60),
    (73, 2, 4, 1, 'retournée', 62, 57),
    (74, 2, 9, 1, 'livrée', 61, 58),
    (75, 10, 4, 4, 'livrée', 60, 54),
    (76, 6, 8, 4, 'livrée', 58, 53),
    (77, 5, 4, 1, 'livrée', 57, 53),
    (78, 2, 10, 1, 'livrée', 56, 51),
    (79, 9, 8, 2, 'livrée', 55, 49),
    (80, 5, 10, 1, 'livrée', 53, 50),
    (81, 2, 9, 4, 'livrée', 52, 48),
    (82, 6, 3, 4, 'livrée', 51, 45),
    (83, 1, 11, 1, 'livrée', 49, 46),
    (84, 9, 10, 1, 'livrée', 48, 43),
    (85, 6, 6, 4, 'livrée', 47, 41),
    (86, 2, 2, 1, 'livrée', 46, 41),
    (87, 8, 11, 1, 'annulée', 44, null),
    (88, 2, 1, 2, 'livrée', 43, 37),
    (89, 5, 7, 2, 'livrée', 42, 39),
    (90, 8, 6, 1, 'livrée', 40, 37),
    (91, 8, 1, 1, 'livrée', 39, 34),
    (92, 3, 4, 4, 'livrée', 38, 32),
    (93, 8, 2, 1, 'livrée', 36, 32),
    (94, 8, 3, 2, 'retournée', 35, 29),
    (95, 9, 5, 4, 'livrée', 34, 29),
    (96, 11, 7, 1, 'livrée', 32, 28),
    (97, 2, 3, 1, 'livrée', 31, 27),
    (98, 11, 4, 1, 'livrée', 30, 24),
    (99, 10, 3, 2, 'livrée', 29, 24),
    (100, 1, 3, 4, 'livrée', 27, 22),
    (101, 10, 10, 1, 'livrée', 26, 21),
    (102, 3, 9, 1, 'livrée', 25, 19),
    (103, 11, 9, 4, 'livrée', 23, 17),
    (104, 7, 4, 1, 'livrée', 22, 16),
    (105, 7, 10, 1, 'livrée', 21, 17),
    (106, 2, 4, 4, 'livrée', 20, 16),
    (107, 2, 6, 1, 'livrée', 18, 15),
    (108, 1, 10, 1, 'annulée', 17, null),
    (109, 3, 9, 1, 'livrée', 16, 11),
    (110, 10, 1, 1, 'livrée', 14, 10),
    (111, 10, 7, 1, 'livrée', 13, 8),
    (112, 6, 10, 1, 'livrée', 12, 7),
    (113, 8, 2, 1, 'livrée', 10, 7),
    (114, 8, 8, 4, 'livrée', 9, 3),
    (115, 5, 2, 1, 'expédiée', 8, null),
    (116, 3, 2, 1, 'expédiée', 6, null),
    (117, 12, 6, 2, 'expédiée', 5, null),
    (118, 8, 3, 1, 'en préparation', 4, null),
    (119, 4, 9, 2, 'en préparation', 3, null),
    (120, 3, 9, 1, 'en préparation', 1, null)
)
insert into commandes
select saisie.id, client_id, produit_id, quantite, round(quantite * prix, 2), statut,
    date('now', -jours_commande || ' days'), date('now', -jours_livraison || ' days')
from saisie join produits on produits.id = produit_id;
