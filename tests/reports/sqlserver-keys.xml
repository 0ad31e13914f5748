<event name="xml_deadlock_report"><data name="xml_report"><value>
<deadlock>
 <victim-list><victimProcess id="processb2"/></victim-list>
 <process-list>
  <process id="processa1" waitresource="KEY: 5:720575 (bbbb)" lastbatchstarted="2027-01-02T09:30:00.120">
   <executionStack><frame procname="adhoc" stmtstart="24" stmtend="94">unknown</frame></executionStack>
   <inputbuf>
BEGIN TRAN;
UPDATE parts SET n = 1 WHERE id &lt; 2
COMMIT;</inputbuf>
  </process>
  <process id="processb2" waitresource="KEY: 5:720575 (aaaa)" lastbatchstarted="2027-01-02T09:30:01.500">
   <executionStack><frame procname="shop.dbo.take">DELETE FROM parts WHERE id = @id</frame></executionStack>
   <inputbuf>EXEC take 1</inputbuf>
  </process>
 </process-list>
 <resource-list>
  <keylock objectname="shop.dbo.parts" indexname="pk_parts">
   <owner-list><owner id="processb2" mode="X"/></owner-list>
   <waiter-list><waiter id="processa1" mode="U" requestType="wait"/></waiter-list>
  </keylock>
  <keylock objectname="shop.dbo.parts" indexname="pk_parts">
   <owner-list><owner id="processa1" mode="X"/></owner-list>
   <waiter-list><waiter id="processb2" mode="X" requestType="wait"/></waiter-list>
  </keylock>
 </resource-list>
</deadlock>
</value></data></event>
