CREATE TEMPORARY VIEW amounts AS SELECT * FROM VALUES (0.0), (0.5), (-0.5), (5), (-5), (1234.5), (-1234.56), (0.125), (123456) AS t(x);
SELECT x, to_char(x, '9999'), to_char(x, '0000'), to_char(x, '9,999.99'), to_char(x, '0,000.00'), to_char(x, '0,999.99'), to_char(x, '9,099D9'), to_char(x, '.999') FROM amounts;
SELECT x, to_char(x, 'S9999.99'), to_char(x, '9999.99S'), to_char(x, 'MI9999.99'), to_char(x, '9999.99MI'), to_char(x, '9999.99PR'), to_char(x, 'S$9,999.99'), to_char(x, '$9999PR') FROM amounts;
SELECT x, to_char(x, '9.'), to_char(x, '9.S'), to_char(x, '9.PR'), to_char(x, 'S9'), to_char(x, '9S'), to_char(x, 'S.9'), to_char(x, 's9g999mi') FROM amounts;
SELECT s, try_to_number(s, '999'), try_to_number(s, '000'), try_to_number(s, '9,999.99'), try_to_number(s, 'S$999.9'), try_to_number(s, '999MI'), try_to_number(s, '999PR'), try_to_number(s, '0.99')
  FROM VALUES ('1'), ('012'), ('1234'), ('1,234.5'), ('1,2'), (' 1 2 '), ('.5'), ('5.'), ('.'), ('1.234'), (''), ('-$1.5'), ('$1'), ('1-'), ('<1>'), ('<1'), ('1>'), ('x') AS t(s);
SELECT to_number('x', '9');
SELECT to_number('1', '9,,9');
SELECT to_number('1', '9$');
SELECT to_number('1', '');
SELECT to_number('1', f) FROM VALUES ('9') AS t(f);
SELECT to_char(1.5D, '9.9'), to_char(X'4142', 'hex'), to_char(X'4142', 'base64'), to_varchar(X'4142', 'utf-8'), to_char(DATE '2024-02-29', 'yyyy');
SELECT x, format_number(x, 0), format_number(x, 2), format_number(double(x), 2), format_number(x, -1), format_number(x, '#.##'), format_number(x, '#.00'), format_number(x, '000'),
  format_number(x, '0.0%'), format_number(double(x), '$#,##0.00;($#,##0.00)'), format_number(x, '#,####'), format_number(x, ''), format_number(x, '.##') FROM amounts;
SELECT x, format_number(x, 2), format_number(x, 20) FROM VALUES (2.675D), (-0.001D), (0.1D), (1e25D), (double('nan')), (double('-inf')) AS t(x);
