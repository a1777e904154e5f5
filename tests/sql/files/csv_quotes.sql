-- Quotes, escaped, doubled, stray and unclosed.
INSERT OVERWRITE DIRECTORY '${scratch}/f1' USING text SELECT '1,"x,y",z\n2,"x""y",z\n3,"x""",z\n4,"""x",z\n5,"x\\"y",z\n6,"x\\\\",z\n7,"x\\y",z\n8,x"y,z\n9,"x"y,z\n10,"x" ,z\n11, "x,y",z\n12,"x" y,z\n13,"x"y,w",z\n14,"",z\n15,"""",z\n16,"x"",""y",z\n17,"x" "y",z\n18,"x,z\n19,x\\"y,z\n20,"x" y" w,z\n21,"x"",z\n22,x,"z""\n23,x,"z\\"\n24,x,"z" \n25,x,"\n26,"x\\"y"w,z\n27,"a""b""c",z';
CREATE OR REPLACE TEMPORARY VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${scratch}/f1');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${scratch}/f1', escape '"');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${scratch}/f1', quote '');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${scratch}/f1', ignoreLeadingWhiteSpace true, ignoreTrailingWhiteSpace true);
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${scratch}/f1', unescapedQuoteHandling 'STOP_AT_CLOSING_QUOTE');
SELECT * FROM v;

-- Line breaks in quotes.
INSERT OVERWRITE DIRECTORY '${scratch}/f2' USING text SELECT 'a,b,c\n1,"x\ny",z\n\n  \n2,"x\n\n",z';
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f2', header true);
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f2', header true, multiLine true);
SELECT * FROM v;
INSERT OVERWRITE DIRECTORY '${scratch}/f3' USING text SELECT 'a,b,c\r\n1,"x\r\ny",z\r\n2,"x\ny",z\r';
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f3', header true, multiLine true);
SELECT a, hex(b), c FROM v;

-- Other delimiters, quotes and comments.
INSERT OVERWRITE DIRECTORY '${scratch}/f4' USING text SELECT '# note\na||b\n\'x||y\'||2\n#3||4\n5|6||7';
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f4', header true, sep '||', quote '\'', comment '#');
SELECT * FROM v;
INSERT OVERWRITE DIRECTORY '${scratch}/f5' USING text SELECT 'a\tb\n1\t\n\t2';
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f5', header true, sep '\\t');
SELECT * FROM v;
